// Sparse matrices. The functions are those of `/raido/sparse`; see docs/standard-library.md.
#pragma once

#include "raido/detail/library.hpp"

namespace raido::sparse {

/// Where each row starts, each entry's column, each entry's value, and the number of columns.
template <class T>
using Matrix = std::tuple<Vec<std::int64_t>, Vec<std::int32_t>, Vec<T>, Index>;

/// A row, a column and a value.
template <class T>
using Triples = Vec<std::tuple<std::int64_t, std::int64_t, T>>;

}  // namespace raido::sparse

namespace raido::detail {

/// Futhark code that makes a matrix called `name` of four arguments, from `first` on.
inline std::string sparse_from(const std::string& name, char first) {
  const auto part = [&](int position) { return std::string{static_cast<char>(first + position)}; };
  return "let n = length " + part(0) + " - 1 let " + name + " = {starts = sized (n + 1) " +
         part(0) + ", columns = " + part(1) + ", values = " + part(2) + ", width = replicate " +
         part(3) + " ()} ";
}

/// Calls `code`, which gives a matrix.
template <class T, class... Arguments>
sparse::Matrix<T> giving_sparse(const char* name, const std::string& code, Location where,
                                const Arguments&... arguments) {
  const std::string parts =
      "let it = (" + code + ") in (it.starts, it.columns, it.values, length it.width)";
  return library<sparse::Matrix<T>>({"sparse", name, parts, element_of<T>}, where, arguments...);
}

/// Calls `code`, in which the matrix is `x` and another argument is `e`.
template <class Result, class T, class... Rest>
Result taking_sparse(const char* name, const char* code, Location where,
                     const sparse::Matrix<T>& matrix, const Rest&... rest) {
  const auto& [starts, columns, values, width] = matrix;
  return library<Result>({"sparse", name, sparse_from("x", 'a') + code, element_of<T>}, where,
                         starts, columns, values, width, rest...);
}

}  // namespace raido::detail

namespace raido::sparse {

template <detail::Real T>
Matrix<T> from_triples(const Index& n, const Index& m, const Triples<T>& triples,
                       Location where = {}) {
  return detail::giving_sparse<T>("from_triples", "m.from_triples a b c", where, n, m, triples);
}

template <detail::Real T>
Matrix<T> from_rows(const Index& n, const Index& m, const Vec<std::int64_t>& starts,
                    const Vec<std::int32_t>& columns, const Vec<T>& values, Location where = {}) {
  return detail::giving_sparse<T>("from_rows", "m.from_rows a b c d e", where, n, m, starts,
                                  columns, values);
}

template <detail::Real T>
Matrix<T> from_dense(const Mat<T>& dense, Location where = {}) {
  return detail::giving_sparse<T>("from_dense", "m.from_dense a", where, dense);
}

template <detail::Real T>
Triples<T> to_triples(const Matrix<T>& a, Location where = {}) {
  return detail::taking_sparse<Triples<T>>("to_triples", "in m.to_triples x", where, a);
}

template <detail::Real T>
Mat<T> to_dense(const Matrix<T>& a, Location where = {}) {
  return detail::taking_sparse<Mat<T>>("to_dense", "in m.to_dense x", where, a);
}

template <detail::Real T>
Vec<T> matvec(const Matrix<T>& a, const Vec<T>& xs, Location where = {}) {
  return detail::taking_sparse<Vec<T>>("matvec", "in m.matvec x (sized d e)", where, a, xs);
}

template <detail::Real T>
Mat<T> matmul(const Matrix<T>& a, const Mat<T>& b, Location where = {}) {
  return detail::taking_sparse<Mat<T>>("matmul", "in m.matmul x (sized d e)", where, a, b);
}

template <detail::Real T>
Matrix<T> transpose(const Matrix<T>& a, Location where = {}) {
  const auto& [starts, columns, values, width] = a;
  return detail::giving_sparse<T>("transpose", detail::sparse_from("x", 'a') + "in m.transpose x",
                                  where, starts, columns, values, width);
}

template <detail::Real T>
Matrix<T> product(const Matrix<T>& a, const Matrix<T>& b, Location where = {}) {
  const std::string code =
      detail::sparse_from("x", 'a') + detail::sparse_from("y", 'e') +
      // Nothing reads a width, so a check of its size alone would be removed.
      "let (width, rows_of_other) = (d, n) let starts = assert (width == rows_of_other) x.starts "
      "in m.product {starts, columns = b, values = c, width = sized n x.width} y";
  return std::apply(
      [&](const auto&... parts) {
        return detail::giving_sparse<T>("product", code, where, parts...);
      },
      std::tuple_cat(a, b));
}

}  // namespace raido::sparse
