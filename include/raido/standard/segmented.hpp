// Ragged data. The functions are those of `/raido/segmented`; see docs/standard-library.md.
#pragma once

#include "raido/detail/library.hpp"
#include "raido/maps.hpp"

namespace raido::segmented {

using Lengths = Vec<std::int64_t>;

inline Vec<std::int64_t> starts(const Lengths& lengths, Location where = {}) {
  return detail::library<Vec<std::int64_t>>({"segmented", "starts", "segmented.starts a"}, where,
                                            lengths);
}

inline Vec<std::int64_t> iota(const Lengths& lengths, Location where = {}) {
  return detail::library<Vec<std::int64_t>>({"segmented", "iota", "segmented.iota a"}, where,
                                            lengths);
}

template <class T>
Vec<T> replicate(const Lengths& counts, const Vec<T>& xs, Location where = {}) {
  return detail::library<Vec<T>>({"segmented", "replicate", "segmented.replicate a b"}, where,
                                 counts, xs);
}

template <class Combine, class T>
Vec<T> reduce(const Combine& op, const detail::Like<T>& neutral, const Lengths& lengths,
              const Vec<T>& xs, Location where = {}) {
  return detail::library_with<Vec<T>, detail::Takes::Operator>(
      {"segmented", "reduce", "segmented.reduce f b c a"}, op, where, xs, neutral, lengths);
}

template <class Combine, class T>
Vec<T> scan(const Combine& op, const detail::Like<T>& neutral, const Lengths& lengths,
            const Vec<T>& xs, Location where = {}) {
  return detail::library_with<Vec<T>, detail::Takes::Operator>(
      {"segmented", "scan", "segmented.scan f b c a"}, op, where, xs, neutral, lengths);
}

/// `element(x, i)` for each `x`, and each `i` below `count(x)`.
template <class Count, class Element, class T>
auto expand(const Count& count, const Element& element, const Vec<T>& xs, Location where = {}) {
  using Pairs = std::tuple<Vec<T>, Vec<std::int64_t>>;
  const detail::LibraryCall call{"segmented", "expand",
                                 "unzip (segmented.expand (.0) (\\(_, x) i -> (x, i)) (zip a b))"};
  const auto [repeated, places] =
      detail::library<Pairs>(call, where, Lengths(map(count, xs, where)), xs);
  return zip_with(element, repeated, places, where);
}

/// The distinct keys, the lengths of their segments, and the elements.
template <class K, class T>
using Groups = std::tuple<Vec<K>, Lengths, Vec<T>>;

template <class Compare, class K, class T>
Groups<K, T> group_by(const Compare& le, const Vec<K>& keys, const Vec<T>& xs,
                      Location where = {}) {
  return detail::library_with<Groups<K, T>, detail::Takes::Comparison>(
      {"segmented", "group_by", "segmented.group_by f a b"}, le, where, keys, xs);
}

template <class T>
Groups<std::int64_t, T> group(const Vec<std::int64_t>& keys, const Vec<T>& xs,
                              Location where = {}) {
  return detail::library<Groups<std::int64_t, T>>({"segmented", "group", "segmented.group a b"},
                                                  where, keys, xs);
}

}  // namespace raido::segmented
