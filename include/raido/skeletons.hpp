// Maps over the host's arrays in one call. Each call traces its function, which takes microseconds,
// and reuses the code of an earlier call that traced the same.
#pragma once

#include "raido/function.hpp"
#include "raido/maps.hpp"

namespace raido {
namespace detail {

/// The traced type of what can be passed as an array.
template <class Given>
struct TensorOf {
  static_assert(SizedRange<const Given>,
                "raido: this argument must be an array: a raido::Array, a raido::View, or a range "
                "such as std::vector");
  using type = Vec<ItemOf<const Given>>;
};
template <class T, int Rank>
struct TensorOf<Array<T, Rank>> {
  using type = Tensor<T, Rank>;
};
template <class T, int Rank>
struct TensorOf<View<T, Rank>> : TensorOf<Array<T, Rank>> {};

template <class Body, class... Given>
auto run_once(const Device& device, const Body& body, Location where, const Given&... given) {
  const Binding binding = trace_function<typename TensorOf<Given>::type...>(device, body, where);
  keep_loaded(binding.module);
  return FunctionOf<Body, typename TensorOf<Given>::type...>(binding)(given..., where);
}

}  // namespace detail

/// The `Array` of `function(element)`.
template <class Body, class Given>
auto map(const Device& device, const Body& function, const Given& array, Location where = {}) {
  return detail::run_once(
      device, [&](const auto& traced) { return map(function, traced, where); }, where, array);
}

/// The `Array` of `function(first[i], second[i])`.
template <class Body, class First, class Second>
auto zip_with(const Device& device, const Body& function, const First& first, const Second& second,
              Location where = {}) {
  const auto body = [&](const auto& left, const auto& right) {
    return zip_with(function, left, right, where);
  };
  return detail::run_once(device, body, where, first, second);
}

}  // namespace raido
