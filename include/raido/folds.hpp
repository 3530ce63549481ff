// Operations that combine elements. `combine` must be associative, but need not be commutative.
// The `initial` value is used once for each result, so it need not be neutral.
#pragma once

#include "raido/shapes.hpp"

namespace raido {
namespace detail {

template <class Value>
struct Neutral {
  Value value;
};

template <class T, class Combine>
auto on_pairs(const Combine& combine) {
  return on_nodes<std::tuple<Traced<T>, Traced<T>>, Traced<T>>(combine);
}

template <class T, class Initial>
Operator operator_of(Callback combine, const Initial& initial) {
  return {combine, nodes_of(coerce<Traced<T>>(initial)), false};
}

template <class T, class Initial>
Operator operator_of(Callback combine, const Neutral<Initial>& initial) {
  return {combine, nodes_of(coerce<Traced<T>>(initial.value)), true};
}

template <class I>
Node lengths_of(const Vec<I>& lengths) {
  static_assert(Integer<I>, "raido: an index or a size must be an integer");
  return lengths.nodes()[0];
}

}  // namespace detail

/// Promises that an initial value changes nothing that it is combined with. That is faster for a
/// `combine` that is more than one `+`, `*`, `min`, `max`, `&`, `|` or `^` on each field.
template <class Value>
detail::Neutral<Value> neutral(const Value& value) {
  return {value};
}

/// Combines along the innermost axis, which is removed.
template <class Combine, class Initial, class T, int Rank>
auto fold(const Combine& combine, const Initial& initial, const Tensor<T, Rank>& array,
          Location where = {}) {
  return detail::value_of<detail::Part<T, Rank - 1>>(detail::fold(
      detail::operator_of<T>(detail::on_pairs<T>(combine), initial), array.nodes(), {}, where));
}

/// As `fold`, for an axis that is not empty.
template <class Combine, class T, int Rank>
auto fold1(const Combine& combine, const Tensor<T, Rank>& array, Location where = {}) {
  return detail::value_of<detail::Part<T, Rank - 1>>(
      detail::fold({detail::on_pairs<T>(combine), {}, false}, array.nodes(), {}, where));
}

/// Combines all elements, in row-major order.
template <class Combine, class Initial, class T, int Rank>
Traced<T> fold_all(const Combine& combine, const Initial& initial, const Tensor<T, Rank>& array,
                   Location where = {}) {
  return detail::value_of<Traced<T>>(detail::fold_all(
      detail::operator_of<T>(detail::on_pairs<T>(combine), initial), array.nodes(), where));
}

/// Cuts the innermost axis into segments of these `lengths`, and combines each.
template <class Combine, class Initial, class T, int Rank, class I>
Tensor<T, Rank> fold_segments(const Combine& combine, const Initial& initial,
                              const Tensor<T, Rank>& array, const Vec<I>& lengths,
                              Location where = {}) {
  return Tensor<T, Rank>(detail::fold(detail::operator_of<T>(detail::on_pairs<T>(combine), initial),
                                      array.nodes(), detail::lengths_of(lengths), where));
}

/// Along the innermost axis.
template <class T, int Rank>
auto sum(const Tensor<T, Rank>& array, Location where = {}) {
  return fold([](const auto& left, const auto& right) { return left + right; }, T{}, array, where);
}

/// Running totals along the innermost axis. `initial` stands at the end that the scan starts from.
template <class Combine, class Initial, class T, int Rank>
Tensor<T, Rank> scan(const Combine& combine, const Initial& initial, const Tensor<T, Rank>& array,
                     Scan mode = Scan::Inclusive, Location where = {}) {
  return Tensor<T, Rank>(detail::scan(detail::operator_of<T>(detail::on_pairs<T>(combine), initial),
                                      array.nodes(), {}, mode, where));
}

/// As `scan`, without an initial value, so the mode must be inclusive.
template <class Combine, class T, int Rank>
Tensor<T, Rank> scan1(const Combine& combine, const Tensor<T, Rank>& array,
                      Scan mode = Scan::Inclusive, Location where = {}) {
  return Tensor<T, Rank>(
      detail::scan({detail::on_pairs<T>(combine), {}, false}, array.nodes(), {}, mode, where));
}

/// Running totals of all elements, in row-major order. Keeps the shape.
template <class Combine, class Initial, class T, int Rank>
Tensor<T, Rank> scan_all(const Combine& combine, const Initial& initial,
                         const Tensor<T, Rank>& array, Scan mode = Scan::Inclusive,
                         Location where = {}) {
  return reshape(array.shape(where), scan(combine, initial, flatten(array, where), mode, where),
                 where);
}

/// As `scan`, starting again in each segment of the innermost axis.
template <class Combine, class Initial, class T, int Rank, class I>
Tensor<T, Rank> scan_segments(const Combine& combine, const Initial& initial,
                              const Tensor<T, Rank>& array, const Vec<I>& lengths,
                              Scan mode = Scan::Inclusive, Location where = {}) {
  return Tensor<T, Rank>(detail::scan(detail::operator_of<T>(detail::on_pairs<T>(combine), initial),
                                      array.nodes(), detail::lengths_of(lengths), mode, where));
}

/// `defaults`, with each `values(i, j, ...)` combined into the element at `target(i, j, ...)`: an
/// integer or a `Shape`. Targets that are out of bounds are ignored. `combine` must be commutative.
template <class Combine, class T, int Rank, class Target, class U, int SourceRank>
Tensor<T, Rank> permute(const Combine& combine, const Tensor<T, Rank>& defaults,
                        const Target& target, const Tensor<U, SourceRank>& values,
                        Location where = {}) {
  static_assert(std::is_same_v<T, U>, "raido: this value has the wrong element type or rank");
  const auto indices = [&](const detail::Nodes& source) {
    const auto chosen =
        detail::call_with(target, detail::value_of<detail::Indices<SourceRank>>(source));
    static_assert(detail::rank_of_shape<std::remove_const_t<decltype(chosen)>> == Rank,
                  "raido: the target must have as many indices as the array's rank");
    return detail::nodes_of_shape(chosen);
  };
  return Tensor<T, Rank>(detail::permute(detail::on_pairs<T>(combine), defaults.nodes(), indices,
                                         values.nodes(), where));
}

}  // namespace raido
