// Arrays in traced code.
#pragma once

#include <array>

#include "raido/detail/traced.hpp"

namespace raido {

template <int Rank>
using Shape = std::array<Index, Rank>;

/// An array in traced code. Like an `Exp`, it names a value, and copying it costs nothing.
template <class T, int Rank>
class Tensor {
  static_assert(detail::check_array<T, Rank>());

 public:
  using value_type = T;
  static constexpr int rank = Rank;

  /// Has no value until one is assigned.
  Tensor() : nodes_(detail::nodes_of(Traced<T>()).size(), {0, 0, detail::Element::Unit}) {}
  explicit Tensor(detail::Nodes nodes) : nodes_(std::move(nodes)) {}

  const detail::Nodes& nodes() const { return nodes_; }

  /// The size of one axis; by default, the outermost.
  Index size(int axis = 0, Location where = {}) const {
    return Index(detail::size(nodes_[0], axis, where));
  }

  Shape<Rank> shape(Location where = {}) const {
    Shape<Rank> sizes;
    for (int axis = 0; axis < Rank; ++axis) {
      sizes[axis] = size(axis, where);
    }
    return sizes;
  }

  /// An element, or with fewer indices than dimensions, a row. The indices are checked.
  template <class... More>
  auto operator()(detail::Position first, const More&... more) const {
    constexpr int left = Rank - 1 - static_cast<int>(sizeof...(More));
    static_assert(left >= 0, "raido: there are more indices than the array's rank");
    return detail::value_of<detail::Part<T, left>>(detail::subscript(
        nodes_, {first.subscript(), detail::Position(more).subscript()...}, first.where));
  }

  auto operator[](detail::Position index) const { return (*this)(index); }

 private:
  detail::Nodes nodes_;
};

template <class T>
using Vec = Tensor<T, 1>;
template <class T>
using Mat = Tensor<T, 2>;

/// A shape, or the indices of an element, from integers of any type, traced or not.
template <class... Sizes>
Shape<sizeof...(Sizes)> shape(const Sizes&... sizes) {
  return {Index(detail::convert(detail::Position(sizes).node, detail::Element::I64))...};
}

}  // namespace raido
