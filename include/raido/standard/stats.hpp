// Means, spreads and quantiles. The functions are those of `/raido/stats`; see
// docs/standard-library.md.
#pragma once

#include "raido/detail/library.hpp"

namespace raido::stats {

template <detail::Real T>
Exp<T> mean(const Vec<T>& xs, Location where = {}) {
  return detail::library_for<Exp<T>, T>("stats", "mean", where, xs);
}

template <detail::Real T>
Exp<T> variance(const Vec<T>& xs, Location where = {}) {
  return detail::library_for<Exp<T>, T>("stats", "variance", where, xs);
}

template <detail::Real T>
Exp<T> standard_deviation(const Vec<T>& xs, Location where = {}) {
  return detail::library_for<Exp<T>, T>("stats", "standard_deviation", where, xs);
}

template <detail::Real T>
Exp<T> covariance(const Vec<T>& xs, const Vec<T>& ys, Location where = {}) {
  return detail::library_for<Exp<T>, T>("stats", "covariance", where, xs, ys);
}

template <detail::Real T>
Exp<T> correlation(const Vec<T>& xs, const Vec<T>& ys, Location where = {}) {
  return detail::library_for<Exp<T>, T>("stats", "correlation", where, xs, ys);
}

template <detail::Real T>
Mat<T> covariance_matrix(const Mat<T>& variables, Location where = {}) {
  return detail::library_for<Mat<T>, T>("stats", "covariance_matrix", where, variables);
}

template <detail::Real T>
Vec<T> quantiles(const Vec<T>& fractions, const Vec<T>& xs, Location where = {}) {
  return detail::library_for<Vec<T>, T>("stats", "quantiles", where, fractions, xs);
}

template <detail::Real T>
Exp<T> quantile(const detail::Like<T>& fraction, const Vec<T>& xs, Location where = {}) {
  return detail::library_for<Exp<T>, T>("stats", "quantile", where, fraction, xs);
}

template <detail::Real T>
Exp<T> median(const Vec<T>& xs, Location where = {}) {
  return detail::library_for<Exp<T>, T>("stats", "median", where, xs);
}

}  // namespace raido::stats
