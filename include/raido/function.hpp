#pragma once

#include <functional>
#include <future>

#include "raido/detail/arguments.hpp"
#include "raido/tensor.hpp"

namespace raido {

template <class Signature>
class Function;

/// A compiled function. Its signature has the host's types: numbers, structs, `Array` and tuples.
///
/// For an array it takes an `Array`, a `View` or any range, and reads contiguous numbers where they
/// are. Copies of it share the code, and any thread may call it.
template <class Result, class... Parameters>
class Function<Result(Parameters...)> {
 public:
  explicit Function(detail::Binding binding) : binding_(std::move(binding)) {}

  Result operator()(detail::Argument<Parameters>... arguments, Location where = {}) const {
    return detail::Access::from_leaves<Result>(detail::call(binding_, join(arguments...), where));
  }

  /// Runs on another thread. Arguments that are not `Array`s are copied before this returns.
  std::future<Result> async(detail::Argument<Parameters>... arguments, Location where = {}) const {
    detail::Leaves leaves = join(arguments...);
    detail::stop_borrowing(leaves);
    return std::async(std::launch::async, [binding = binding_, leaves = std::move(leaves),
                                           where]() mutable {
      return detail::Access::from_leaves<Result>(detail::call(binding, std::move(leaves), where));
    });
  }

  /// The same function, whose calls throw an Error of the kind `Cancelled` once that is asked for.
  [[nodiscard]] Function cancelled_by(const Cancellation& cancellation) const {
    return Function({binding_.module, binding_.callable, cancellation});
  }

  /// Compiles it, or loads it from the cache, now rather than in the first call.
  const Function& prepare(Location where = {}) const {
    detail::prepare(*binding_.module, where);
    return *this;
  }

  /// The generated code: CUDA C, HIP, OpenCL C, C, or for the interpreter, the IR.
  std::string kernel_source(Location where = {}) const {
    return detail::kernel_source(*binding_.module, where);
  }

 private:
  static detail::Leaves join(detail::Argument<Parameters>&... arguments) {
    detail::Leaves leaves;
    leaves.reserve((0 + ... + arguments.leaves.size()));
    (detail::append(leaves, std::move(arguments.leaves)), ...);
    return leaves;
  }

  detail::Binding binding_;
};

namespace detail {

/// The host's type for a traced one.
template <class Value>
struct HostOf {
  static_assert(is_exp<Value>,
                "raido: a traced function's parameters must be raido::Exp, Vec, Mat or Tensor, or "
                "tuples of those");
};
template <class T>
struct HostOf<Exp<T>> {
  using type = T;
};
template <class T, int Rank>
struct HostOf<Tensor<T, Rank>> {
  using type = Array<T, Rank>;
};
template <class... Parts>
struct HostOf<std::tuple<Parts...>> {
  using type = std::tuple<typename HostOf<Parts>::type...>;
};

template <class Value>
using Host = typename HostOf<Value>::type;

template <class... Parameters, class Body>
Binding trace_function(const Device& device, const Body& body, Location where) {
  using Arguments = std::tuple<Parameters...>;
  return trace(device, slots_of<Host<Arguments>>(),
               on_nodes<Arguments, ResultOf<Body, Arguments>>(body), where);
}

template <class Body, class... Parameters>
using FunctionOf = Function<Host<ResultOf<Body, std::tuple<Parameters...>>>(Host<Parameters>...)>;

template <class Result, class... Parameters>
std::tuple<std::remove_cvref_t<Parameters>...> parameters_of(std::function<Result(Parameters...)>);

}  // namespace detail

/// Traces `body` now. Its machine code is made, or found in the cache, when it is first called.
/// If `body` is generic, name its parameters' types: `compile<Vec<float>>(device, body)`.
template <class... Parameters, class Body>
auto compile(const Device& device, const Body& body, Location where = {}) {
  const auto with_types = [&]<class... Types>(const std::tuple<Types...>* /*types*/) {
    return detail::FunctionOf<Body, Types...>(
        detail::trace_function<Types...>(device, body, where));
  };
  if constexpr (sizeof...(Parameters) > 0) {
    return with_types(static_cast<std::tuple<Parameters...>*>(nullptr));
  } else {
    static_assert(
        requires { std::function(body); },
        "raido: name the types of a generic function's parameters, as in "
        "raido::compile<raido::Vec<float>>(device, function)");
    return with_types(static_cast<decltype(detail::parameters_of(std::function(body)))*>(nullptr));
  }
}

}  // namespace raido
