// Operations that compute each element on its own. Their functions may use parallel operations
// themselves, and may give arrays, of one shape, whose dimensions then follow the outer ones.
#pragma once

#include "raido/tensor.hpp"

namespace raido {

/// The array of `function(i, j, ...)`. `sizes` is one integer, or a `Shape`.
template <class Sizes, class Function>
auto generate(const Sizes& sizes, const Function& function, Location where = {}) {
  constexpr int rank = detail::rank_of_shape<Sizes>;
  using Arguments = detail::Indices<rank>;
  using Result = detail::ResultOf<Function, Arguments>;
  return detail::value_of<detail::Stacked<Result, rank>>(detail::generate(
      detail::nodes_of_shape(sizes), detail::on_nodes<Arguments, Result>(function), where));
}

template <class Sizes, class Value>
auto fill(const Sizes& sizes, const Value& value, Location where = {}) {
  return generate(sizes, [&](const auto&... /*indices*/) { return value; }, where);
}

/// 0, 1, ... below `count`.
inline Vec<std::int64_t> iota(detail::Position count) {
  return generate(
      Index(detail::convert(count.node, detail::Element::I64)), [](Index index) { return index; },
      count.where);
}

namespace detail {

template <class T>
concept AnyTensor = is_tensor<T>;

template <int Depth, class Function, class T, int Rank>
auto map_at(const Function& function, const Tensor<T, Rank>& array, Location where) {
  using Arguments = Indices<Depth, Part<T, Rank - Depth>>;
  using Result = ResultOf<Function, Arguments>;
  return value_of<Stacked<Result, Depth>>(
      map(array.nodes(), Depth, on_nodes<Arguments, Result>(function), where));
}

template <class First, class... Rest>
auto zip_at(Location where, const First& first, const Rest&... rest) {
  static_assert(((Rest::rank == First::rank) && ...), "raido: these arrays differ in rank");
  return Tensor<std::tuple<typename First::value_type, typename Rest::value_type...>, First::rank>(
      zip(nodes_of(first, rest...), where));
}

}  // namespace detail

/// `function(i, j, ..., element)` for each element.
template <class Function, class T, int Rank>
auto imap(const Function& function, const Tensor<T, Rank>& array, Location where = {}) {
  return detail::map_at<Rank>(function, array, where);
}

/// `function(element)` for each element.
template <class Function, class T, int Rank>
auto map(const Function& function, const Tensor<T, Rank>& array, Location where = {}) {
  const auto of_element = [&](const auto&... all) {
    return detail::call_with(function, std::make_tuple(std::get<Rank>(std::tie(all...))));
  };
  return imap(of_element, array, where);
}

/// `function(array[i])` for each `i` of the outermost axis.
template <class Function, class T, int Rank>
auto map_rows(const Function& function, const Tensor<T, Rank>& array, Location where = {}) {
  const auto of_row = [&](Index /*index*/, const auto& row) {
    return detail::call_with(function, std::make_tuple(row));
  };
  return detail::map_at<1>(of_row, array, where);
}

// A default argument cannot follow a pack, so each number of arrays has its own overload.
#define RAIDO_ZIPS(parameters, ...)                                                         \
  auto zip(RAIDO_SCAN parameters, Location where = {}) {                                    \
    return detail::zip_at(where, __VA_ARGS__);                                              \
  }                                                                                         \
  auto zip_with(const auto& function, RAIDO_SCAN parameters, Location where = {}) {         \
    return map([&](const auto& elements) { return detail::call_with(function, elements); }, \
               detail::zip_at(where, __VA_ARGS__), where);                                  \
  }

/// `zip(a, b, ...)` is an array of tuples, and `zip_with(function, a, b, ...)` the array of
/// `function(a[i], b[i], ...)`. The two to five arrays must have one shape.
#define RAIDO_ARRAY const detail::AnyTensor auto&
RAIDO_ZIPS((RAIDO_ARRAY a, RAIDO_ARRAY b), a, b)
RAIDO_ZIPS((RAIDO_ARRAY a, RAIDO_ARRAY b, RAIDO_ARRAY c), a, b, c)
RAIDO_ZIPS((RAIDO_ARRAY a, RAIDO_ARRAY b, RAIDO_ARRAY c, RAIDO_ARRAY d), a, b, c, d)
RAIDO_ZIPS((RAIDO_ARRAY a, RAIDO_ARRAY b, RAIDO_ARRAY c, RAIDO_ARRAY d, RAIDO_ARRAY e), a, b, c, d,
           e)
#undef RAIDO_ARRAY
#undef RAIDO_ZIPS

template <class... Parts, int Rank>
auto unzip(const Tensor<std::tuple<Parts...>, Rank>& array) {
  return detail::value_of<std::tuple<Tensor<Parts, Rank>...>>(array.nodes());
}

/// The array of `array[source(i, j, ...)]`, where `source` gives an integer or a `Shape`.
template <class Sizes, class Source, class T, int Rank>
auto backpermute(const Sizes& sizes, const Source& source, const Tensor<T, Rank>& array,
                 Location where = {}) {
  const auto read = [&](const auto&... indices) {
    return std::apply(
        [&](const Index& first, const auto&... more) { return array({first, where}, more...); },
        detail::as_shape(detail::call_with(source, std::make_tuple(indices...))));
  };
  return generate(sizes, read, where);
}

/// The array of `array[index]` for each of the `indices`.
template <class I, int IndexRank, class T, int Rank>
auto gather(const Tensor<I, IndexRank>& indices, const Tensor<T, Rank>& array,
            Location where = {}) {
  return map([&](const auto& index) { return array[{index, where}]; }, indices, where);
}

/// `defaults` with `values[i]` at `indices[i]`. Indices that are out of bounds are ignored; where
/// an index is repeated, each scalar comes from any one of its values.
template <class I, class T, int Rank, class Values>
Tensor<T, Rank> scatter(const Vec<I>& indices, const Tensor<T, Rank>& defaults,
                        const Values& values, Location where = {}) {
  static_assert(detail::Integer<I>, "raido: an index or a size must be an integer");
  return Tensor<T, Rank>(detail::scatter(indices.nodes()[0], defaults.nodes(),
                                         detail::coerce<Tensor<T, Rank>>(values).nodes(), where));
}

/// The elements that `keep` accepts, in row-major order.
template <class Keep, class T, int Rank>
Vec<T> filter(const Keep& keep, const Tensor<T, Rank>& array, Location where = {}) {
  return Vec<T>(detail::filter(detail::flatten(array.nodes(), where),
                               detail::on_nodes<std::tuple<Traced<T>>, Exp<bool>>(keep), where));
}

/// For each `x` of the array in turn, `element(x, j)` for each `j` from 0 below `size(x)`.
template <class Size, class Function, class T>
auto expand(const Size& size, const Function& element, const Vec<T>& array, Location where = {}) {
  const auto sizes = map(size, array, where);
  static_assert(detail::Integer<typename decltype(sizes)::value_type> && decltype(sizes)::rank == 1,
                "raido: an index or a size must be an integer");
  using Arguments = std::tuple<Traced<T>, Index>;
  using Result = detail::ResultOf<Function, Arguments>;
  return detail::value_of<detail::Stacked<Result, 1>>(detail::expand(
      array.nodes(), sizes.nodes()[0], detail::on_nodes<Arguments, Result>(element), where));
}

}  // namespace raido
