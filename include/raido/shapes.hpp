// Operations that rearrange arrays. An `Axis` counts from the outermost, or if it is negative, from
// the innermost.
#pragma once

#include "raido/array.hpp"
#include "raido/tensor.hpp"

namespace raido {

/// A subscript of `slice` that keeps its axis: from `begin`, by `step`, stopping before `end`.
class Range {
 public:
  /// The whole axis.
  Range() = default;
  Range(detail::Position begin, detail::Position end, detail::Position step = 1)
      : subscript_{true, begin.node, end.node, step.node} {}

  const detail::Subscript& subscript() const { return subscript_; }

 private:
  detail::Subscript subscript_{true, {}, {}, {}};
};

namespace detail {

template <int Axis, int Rank>
constexpr int axis_of() {
  static_assert(-Rank <= Axis && Axis < Rank, "raido: the array's rank has no such axis");
  return Axis < 0 ? Axis + Rank : Axis;
}

inline Subscript subscript_of(const Range& range) {
  return range.subscript();
}

template <class Value>
Subscript subscript_of(const Value& index) {
  return Position(index).subscript();
}

}  // namespace detail

/// A small array of the host's elements, which become a part of the code.
template <detail::SizedRange Elements>
auto constant(const Elements& elements, Location where = {}) {
  using T = detail::ItemOf<const Elements>;
  detail::Nodes all;
  for (const T& element : elements) {
    const detail::Nodes parts = detail::nodes_of(detail::lift(element));
    all.insert(all.end(), parts.begin(), parts.end());
  }
  return detail::Stacked<T, 1>(
      detail::literal_array(detail::nodes_of(detail::Lifted<T>()), all, where));
}

/// Takes a tuple of subscripts for the outermost axes. An integer removes its axis, and a `Range`
/// keeps a part of it: `slice(matrix, std::tuple(Range(), 2))` is a column. One may stand alone.
template <class T, int Rank, class... Subscripts>
auto slice(const Tensor<T, Rank>& array, const std::tuple<Subscripts...>& subscripts,
           Location where = {}) {
  static_assert(sizeof...(Subscripts) <= Rank,
                "raido: there are more indices than the array's rank");
  constexpr int left = (Rank - ... - (std::is_same_v<Subscripts, Range> ? 0 : 1));
  const auto take = [&](const auto&... each) {
    return detail::subscript(array.nodes(), {detail::subscript_of(each)...}, where);
  };
  return detail::value_of<detail::Part<T, left>>(std::apply(take, subscripts));
}

template <class T, int Rank, class Subscript>
auto slice(const Tensor<T, Rank>& array, const Subscript& subscript, Location where = {}) {
  return slice(array, std::make_tuple(subscript), where);
}

/// The same elements in row-major order, with other `sizes`: one integer, or a `Shape`.
template <class Sizes, class T, int Rank>
auto reshape(const Sizes& sizes, const Tensor<T, Rank>& array, Location where = {}) {
  return Tensor<T, detail::rank_of_shape<Sizes>>(
      detail::reshape(array.nodes(), detail::nodes_of_shape(sizes), where));
}

template <class T, int Rank>
Vec<T> flatten(const Tensor<T, Rank>& array, Location where = {}) {
  return Vec<T>(detail::flatten(array.nodes(), where));
}

/// Adds an axis, along which the array is repeated `count` times.
template <int Axis = 0, class T, int Rank>
Tensor<T, Rank + 1> replicate(detail::Position count, const Tensor<T, Rank>& array) {
  return Tensor<T, Rank + 1>(
      detail::replicate(count.node, array.nodes(), detail::axis_of<Axis, Rank + 1>(), count.where));
}

template <int Axis = -1, class T, int Rank, class Second>
Tensor<T, Rank> concatenate(const Tensor<T, Rank>& first, const Second& second,
                            Location where = {}) {
  return Tensor<T, Rank>(detail::concatenate(first.nodes(),
                                             detail::coerce<Tensor<T, Rank>>(second).nodes(),
                                             detail::axis_of<Axis, Rank>(), where));
}

template <int Axis = -1, class T, int Rank>
Tensor<T, Rank> reverse(const Tensor<T, Rank>& array, Location where = {}) {
  return Tensor<T, Rank>(detail::reverse(array.nodes(), detail::axis_of<Axis, Rank>(), where));
}

/// Swaps two axes; by default, the two innermost.
template <int First = -2, int Second = -1, class T, int Rank>
Tensor<T, Rank> transpose(const Tensor<T, Rank>& array, Location where = {}) {
  std::vector<int> axes(Rank);
  for (int axis = 0; axis < Rank; ++axis) {
    axes[axis] = axis;
  }
  std::swap(axes[detail::axis_of<First, Rank>()], axes[detail::axis_of<Second, Rank>()]);
  return Tensor<T, Rank>(detail::rearrange(array.nodes(), axes, where));
}

}  // namespace raido
