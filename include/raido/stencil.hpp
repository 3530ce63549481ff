#pragma once

#include "raido/maps.hpp"

namespace raido {

/// The neighbourhood of one element, of any extent.
template <class T, int Rank>
class Window {
 public:
  Window(const Tensor<T, Rank>& array, const Shape<Rank>& centre, Boundary boundary,
         const detail::Callback* outside, Location where)
      : array_(array), centre_(centre), boundary_(boundary), outside_(outside), where_(where) {}

  /// The element at these offsets from the centre, which are the host's integers.
  template <detail::Integer... Offsets>
  Traced<T> operator()(Offsets... offsets) const {
    static_assert(sizeof...(Offsets) == Rank,
                  "raido: a window takes as many offsets as the array's rank");
    return detail::value_of<Traced<T>>(
        detail::neighbour(array_.nodes(), detail::nodes_of_shape(centre_),
                          {static_cast<std::int64_t>(offsets)...}, boundary_, outside_, where_));
  }

  /// The same, where some offsets are traced. They may lead any distance beyond the edge.
  template <class... Offsets>
    requires(!(detail::Integer<Offsets> && ...))
  Traced<T> operator()(const Offsets&... offsets) const {
    static_assert(sizeof...(Offsets) == Rank,
                  "raido: a window takes as many offsets as the array's rank");
    return detail::value_of<Traced<T>>(
        detail::traced_neighbour(array_.nodes(), detail::nodes_of_shape(centre_),
                                 {detail::Position(offsets).node...}, boundary_, outside_, where_));
  }

  /// The indices of the centre.
  const Shape<Rank>& centre() const { return centre_; }

 private:
  const Tensor<T, Rank>& array_;
  Shape<Rank> centre_;
  Boundary boundary_;
  const detail::Callback* outside_;
  Location where_;
};

/// `function(window)` for each element. `boundary` is a `Boundary`, or a function that gives the
/// element for indices outside the array.
template <class Function, class Edge, class T, int Rank>
auto stencil(const Function& function, const Edge& boundary, const Tensor<T, Rank>& array,
             Location where = {}) {
  const auto over_windows = [&](Boundary rule, const detail::Callback* outside) {
    const auto of_centre = [&](const auto&... centre) {
      return detail::call_with(
          function, std::make_tuple(Window<T, Rank>(array, {centre...}, rule, outside, where)));
    };
    return generate(array.shape(where), of_centre, where);
  };
  if constexpr (std::is_same_v<Edge, Boundary>) {
    return over_windows(boundary, nullptr);
  } else {
    const auto traced = detail::on_nodes<detail::Indices<Rank>, Traced<T>>(boundary);
    const detail::Callback outside = traced;
    return over_windows(Boundary::Clamp, &outside);
  }
}

}  // namespace raido
