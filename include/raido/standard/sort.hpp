// Sorting, selection and searching. The functions are those of `/raido/sort`; see
// docs/standard-library.md.
#pragma once

#include "raido/detail/library.hpp"
#include "raido/maps.hpp"

namespace raido::sort {

// ---- Of numbers, with NaNs last

template <detail::Number T>
Vec<T> sort(const Vec<T>& xs, Location where = {}) {
  return detail::library_for<Vec<T>, T>("sort", "sort", where, xs);
}

template <detail::Number T>
Vec<std::int64_t> argsort(const Vec<T>& xs, Location where = {}) {
  return detail::library_for<Vec<std::int64_t>, T>("sort", "argsort", where, xs);
}

template <detail::Number T>
Exp<T> select(const Index& k, const Vec<T>& xs, Location where = {}) {
  return detail::library_for<Exp<T>, T>("sort", "select", where, k, xs);
}

template <detail::Number T>
Vec<T> top_k(const Index& k, const Vec<T>& xs, Location where = {}) {
  return detail::library_for<Vec<T>, T>("sort", "top_k", where, k, xs);
}

template <detail::Number T>
Vec<std::int64_t> top_k_indices(const Index& k, const Vec<T>& xs, Location where = {}) {
  return detail::library_for<Vec<std::int64_t>, T>("sort", "top_k_indices", where, k, xs);
}

template <detail::Number T>
Vec<T> merge(const Vec<T>& xs, const Vec<T>& ys, Location where = {}) {
  return detail::library_for<Vec<T>, T>("sort", "merge", where, xs, ys);
}

template <detail::Number T>
Index lower_bound(const Vec<T>& sorted, const detail::Like<T>& x, Location where = {}) {
  return detail::library_for<Index, T>("sort", "lower_bound", where, sorted, x);
}

template <detail::Number T>
Index upper_bound(const Vec<T>& sorted, const detail::Like<T>& x, Location where = {}) {
  return detail::library_for<Index, T>("sort", "upper_bound", where, sorted, x);
}

template <detail::Number T>
Vec<T> unique(const Vec<T>& xs, Location where = {}) {
  return detail::library_for<Vec<T>, T>("sort", "unique", where, xs);
}

/// Any elements, in the order of their numeric keys.
template <class Key, class T>
Vec<T> by_key(const Key& key, const Vec<T>& xs, Location where = {}) {
  return gather(argsort(map(key, xs, where), where), xs, where);
}

// ---- Of any elements, by a comparison that is a total order, such as `std::less_equal{}`

template <class Compare, class T>
Vec<T> by(const Compare& le, const Vec<T>& xs, Location where = {}) {
  return detail::library_with<Vec<T>, detail::Takes::Comparison>({"sort", "by", "sort.by f a"}, le,
                                                                 where, xs);
}

template <class Compare, class T>
Vec<std::int64_t> argsort(const Compare& le, const Vec<T>& xs, Location where = {}) {
  return detail::library_with<Vec<std::int64_t>, detail::Takes::Comparison>(
      {"sort", "argsort", "sort.argsort f a"}, le, where, xs);
}

template <class Compare, class T>
Traced<T> select(const Compare& le, const Index& k, const Vec<T>& xs, Location where = {}) {
  return detail::library_with<Traced<T>, detail::Takes::Comparison>(
      {"sort", "select", "sort.select f b a"}, le, where, xs, k);
}

template <class Compare, class T>
Vec<T> top_k(const Compare& le, const Index& k, const Vec<T>& xs, Location where = {}) {
  return detail::library_with<Vec<T>, detail::Takes::Comparison>(
      {"sort", "top_k", "sort.top_k f b a"}, le, where, xs, k);
}

template <class Compare, class T>
Vec<std::int64_t> top_k_indices(const Compare& le, const Index& k, const Vec<T>& xs,
                                Location where = {}) {
  return detail::library_with<Vec<std::int64_t>, detail::Takes::Comparison>(
      {"sort", "top_k_indices", "sort.top_k_indices f b a"}, le, where, xs, k);
}

template <class Compare, class T>
Vec<T> merge(const Compare& le, const Vec<T>& xs, const Vec<T>& ys, Location where = {}) {
  return detail::library_with<Vec<T>, detail::Takes::Comparison>(
      {"sort", "merge", "sort.merge f a b"}, le, where, xs, ys);
}

template <class Compare, class T>
Index lower_bound(const Compare& le, const Vec<T>& sorted, const detail::Like<T>& x,
                  Location where = {}) {
  return detail::library_with<Index, detail::Takes::Comparison>(
      {"sort", "lower_bound", "sort.lower_bound f a b"}, le, where, sorted, x);
}

template <class Compare, class T>
Index upper_bound(const Compare& le, const Vec<T>& sorted, const detail::Like<T>& x,
                  Location where = {}) {
  return detail::library_with<Index, detail::Takes::Comparison>(
      {"sort", "upper_bound", "sort.upper_bound f a b"}, le, where, sorted, x);
}

template <class Compare, class T>
Vec<T> unique(const Compare& le, const Vec<T>& xs, Location where = {}) {
  return detail::library_with<Vec<T>, detail::Takes::Comparison>(
      {"sort", "unique", "sort.unique f a"}, le, where, xs);
}

template <class Key, class Compare, class T>
Vec<T> by_key(const Key& key, const Compare& le, const Vec<T>& xs, Location where = {}) {
  return gather(argsort(le, map(key, xs, where), where), xs, where);
}

}  // namespace raido::sort
