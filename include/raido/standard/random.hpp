// Random numbers. The functions are those of `/raido/random`; see docs/standard-library.md.
#pragma once

#include "raido/detail/library.hpp"

namespace raido::random {

using Key = Exp<std::uint64_t>;
using Words = Traced<std::tuple<std::uint32_t, std::uint32_t, std::uint32_t, std::uint32_t>>;

inline Words philox(const Key& key, const Words& counter, Location where = {}) {
  return detail::library<Words>({"random", "philox", "random.philox a b"}, where, key, counter);
}

inline Key key(const Index& seed, Location where = {}) {
  return detail::library<Key>({"random", "key", "random.key a"}, where, seed);
}

inline Key fold_in(const Key& key, const Index& number, Location where = {}) {
  return detail::library<Key>({"random", "fold_in", "random.fold_in a b"}, where, key, number);
}

inline std::tuple<Key, Key> split(const Key& key, Location where = {}) {
  return detail::library<std::tuple<Key, Key>>({"random", "split", "random.split a"}, where, key);
}

inline Vec<std::uint64_t> keys(const Key& key, const Index& n, Location where = {}) {
  return detail::library<Vec<std::uint64_t>>({"random", "keys", "random.keys a b"}, where, key, n);
}

inline Vec<std::int64_t> permutation(const Key& key, const Index& n, Location where = {}) {
  return detail::library<Vec<std::int64_t>>({"random", "permutation", "random.permutation a b"},
                                            where, key, n);
}

template <class T>
Vec<T> shuffle(const Key& key, const Vec<T>& xs, Location where = {}) {
  return detail::library<Vec<T>>({"random", "shuffle", "random.shuffle a b"}, where, key, xs);
}

// ---- Numbers, whose type is given as in `normal<double>(key, n)`

template <detail::Real T>
Vec<T> uniform(const Key& key, const Index& n, Location where = {}) {
  return detail::library_for<Vec<T>, T>("random", "uniform", where, key, n);
}

template <detail::Real T>
Exp<T> uniform_at(const Key& key, const Index& index, Location where = {}) {
  return detail::library_for<Exp<T>, T>("random", "uniform_at", where, key, index);
}

template <detail::Real T>
Vec<T> normal(const Key& key, const Index& n, Location where = {}) {
  return detail::library_for<Vec<T>, T>("random", "normal", where, key, n);
}

template <detail::Real T>
Exp<T> normal_at(const Key& key, const Index& index, Location where = {}) {
  return detail::library_for<Exp<T>, T>("random", "normal_at", where, key, index);
}

template <detail::Real T>
Vec<T> exponential(const Key& key, const Index& n, Location where = {}) {
  return detail::library_for<Vec<T>, T>("random", "exponential", where, key, n);
}

template <detail::Real T>
Exp<T> exponential_at(const Key& key, const Index& index, Location where = {}) {
  return detail::library_for<Exp<T>, T>("random", "exponential_at", where, key, index);
}

/// From `least` to `greatest`, both included.
template <detail::Integer T>
Vec<T> uniform(const Key& key, const detail::Like<T>& least, const detail::Like<T>& greatest,
               const Index& n, Location where = {}) {
  return detail::library_for<Vec<T>, T>("random", "uniform", where, key,
                                        std::tuple(least, greatest), n);
}

/// From `least` to `greatest`, both included.
template <detail::Integer T>
Exp<T> uniform_at(const Key& key, const detail::Like<T>& least, const detail::Like<T>& greatest,
                  const Index& index, Location where = {}) {
  return detail::library_for<Exp<T>, T>("random", "uniform_at", where, key,
                                        std::tuple(least, greatest), index);
}

}  // namespace raido::random
