// Dense linear algebra. The functions are those of `/raido/linalg`; see docs/standard-library.md.
#pragma once

#include "raido/detail/library.hpp"

namespace raido::linalg {

template <detail::Real T>
Mat<T> identity(const Index& n, Location where = {}) {
  return detail::library_for<Mat<T>, T>("linalg", "identity", where, n);
}

template <detail::Real T>
Exp<T> dot(const Vec<T>& xs, const Vec<T>& ys, Location where = {}) {
  return detail::library_for<Exp<T>, T>("linalg", "dot", where, xs, ys);
}

template <detail::Real T>
Exp<T> norm(const Vec<T>& xs, Location where = {}) {
  return detail::library_for<Exp<T>, T>("linalg", "norm", where, xs);
}

template <detail::Real T>
Mat<T> outer(const Vec<T>& xs, const Vec<T>& ys, Location where = {}) {
  return detail::library_for<Mat<T>, T>("linalg", "outer", where, xs, ys);
}

template <detail::Real T>
Vec<T> matvec(const Mat<T>& a, const Vec<T>& xs, Location where = {}) {
  return detail::library_for<Vec<T>, T>("linalg", "matvec", where, a, xs);
}

template <detail::Real T>
Mat<T> matmul(const Mat<T>& a, const Mat<T>& b, Location where = {}) {
  return detail::library_for<Mat<T>, T>("linalg", "matmul", where, a, b);
}

template <detail::Real T>
Vec<T> solve_lower(const Mat<T>& a, const Vec<T>& b, Location where = {}) {
  return detail::library_for<Vec<T>, T>("linalg", "solve_lower", where, a, b);
}

template <detail::Real T>
Vec<T> solve_upper(const Mat<T>& a, const Vec<T>& b, Location where = {}) {
  return detail::library_for<Vec<T>, T>("linalg", "solve_upper", where, a, b);
}

template <detail::Real T>
Vec<T> solve(const Mat<T>& a, const Vec<T>& b, Location where = {}) {
  return detail::library_for<Vec<T>, T>("linalg", "solve", where, a, b);
}

template <detail::Real T>
Mat<T> solve_matrix(const Mat<T>& a, const Mat<T>& b, Location where = {}) {
  return detail::library_for<Mat<T>, T>("linalg", "solve_matrix", where, a, b);
}

template <detail::Real T>
Mat<T> inverse(const Mat<T>& a, Location where = {}) {
  return detail::library_for<Mat<T>, T>("linalg", "inverse", where, a);
}

template <detail::Real T>
Exp<T> determinant(const Mat<T>& a, Location where = {}) {
  return detail::library_for<Exp<T>, T>("linalg", "determinant", where, a);
}

/// The sign, and the logarithm of the magnitude.
template <detail::Real T>
std::tuple<Exp<T>, Exp<T>> log_determinant(const Mat<T>& a, Location where = {}) {
  return detail::library_for<std::tuple<Exp<T>, Exp<T>>, T>("linalg", "log_determinant", where, a);
}

template <detail::Real T>
Mat<T> cholesky(const Mat<T>& a, Location where = {}) {
  return detail::library_for<Mat<T>, T>("linalg", "cholesky", where, a);
}

template <detail::Real T>
Vec<T> cholesky_solve(const Mat<T>& lower, const Vec<T>& b, Location where = {}) {
  return detail::library_for<Vec<T>, T>("linalg", "cholesky_solve", where, lower, b);
}

template <detail::Real T>
std::tuple<Mat<T>, Mat<T>> qr(const Mat<T>& a, Location where = {}) {
  return detail::library_for<std::tuple<Mat<T>, Mat<T>>, T>("linalg", "qr", where, a);
}

template <detail::Real T>
Vec<T> least_squares(const Mat<T>& a, const Vec<T>& b, Location where = {}) {
  return detail::library_for<Vec<T>, T>("linalg", "least_squares", where, a, b);
}

/// The eigenvalues, and a matrix with the eigenvectors as its columns.
template <detail::Real T>
std::tuple<Vec<T>, Mat<T>> eigen(const Mat<T>& a, Location where = {}) {
  return detail::library_for<std::tuple<Vec<T>, Mat<T>>, T>("linalg", "eigen", where, a);
}

template <detail::Real T>
Vec<T> eigenvalues(const Mat<T>& a, Location where = {}) {
  return detail::library_for<Vec<T>, T>("linalg", "eigenvalues", where, a);
}

/// The factors, the order of the rows, its sign, and whether the matrix is singular.
template <class T>
using Lu = std::tuple<Mat<T>, Vec<std::int64_t>, Exp<T>, Exp<bool>>;

template <detail::Real T>
Lu<T> lu(const Mat<T>& a, Location where = {}) {
  const char* code = "let it = m.lu a in (it.factors, it.order, it.sign, it.is_singular)";
  return detail::library<Lu<T>>({"linalg", "lu", code, detail::element_of<T>}, where, a);
}

template <detail::Real T>
Vec<T> lu_solve(const Lu<T>& factorised, const Vec<T>& b, Location where = {}) {
  const auto& [factors, order, sign, is_singular] = factorised;
  const char* code = "m.lu_solve {factors = a, order = b, sign = c, is_singular = d} e";
  return detail::library<Vec<T>>({"linalg", "lu_solve", code, detail::element_of<T>}, where,
                                 factors, order, sign, is_singular, b);
}

/// The solution of `apply(x) = b`, the steps that it took, and whether it converged.
template <class Apply, detail::Real T>
auto conjugate_gradients(const Apply& apply, const detail::Like<T>& tolerance,
                         const Index& most_steps, const Vec<T>& b, Location where = {}) {
  const auto traced = detail::on_nodes<std::tuple<Vec<T>>, Vec<T>>(apply);
  const detail::Callback callback(traced);
  const char* code =
      "let it = m.conjugate_gradients f b c a in (it.solution, it.steps, it.converged)";
  return detail::library<std::tuple<Vec<T>, Index, Exp<bool>>>(
      {"linalg", "conjugate_gradients", code, detail::element_of<T>, &callback,
       detail::Takes::Vector},
      where, b, tolerance, most_steps);
}

}  // namespace raido::linalg
