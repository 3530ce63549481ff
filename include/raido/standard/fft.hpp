// Fourier transforms. The functions are those of `/raido/fft`; see docs/standard-library.md.
#pragma once

#include "raido/detail/library.hpp"

namespace raido::fft {

template <class T>
struct Complex {
  T re, im;
};

}  // namespace raido::fft

RAIDO_STRUCT(raido::fft::Complex<float>, re, im);
RAIDO_STRUCT(raido::fft::Complex<double>, re, im);

namespace raido::detail {

template <class Value>
inline constexpr int complex_rank = -1;
template <class T>
inline constexpr int complex_rank<Exp<fft::Complex<T>>> = 0;
template <class T, int Rank>
inline constexpr int complex_rank<Tensor<fft::Complex<T>, Rank>> = Rank;

/// Futhark code that applies `function` to the complex numbers of a value of this type, if any.
template <class Value>
std::string on_complex(std::string function, const std::string& value) {
  for (int level = 0; level < complex_rank<Value>; ++level) {
    function = "(map " + function + ")";
  }
  return complex_rank<Value> < 0 ? value : "(" + function + " " + value + ")";
}

/// A complex number crosses as a pair, and is a record in the library.
template <class Result, class T, class... Arguments>
Result fourier(const char* name, const std::string& function, Location where,
               const Arguments&... arguments) {
  std::string code = "(" + function;
  char parameter = 'a';
  ((code += " " + on_complex<Arguments>("(\\(re, im) -> {re, im})", {parameter++})), ...);
  code = on_complex<Result>("(\\{re, im} -> (re, im))", code + ")");
  return library<Result>({"fft", name, code, element_of<T>}, where, arguments...);
}

}  // namespace raido::detail

namespace raido::fft {

template <detail::Real T>
Vec<Complex<T>> fft(const Vec<Complex<T>>& xs, Location where = {}) {
  return detail::fourier<Vec<Complex<T>>, T>("fft", "m.fft", where, xs);
}

template <detail::Real T>
Vec<Complex<T>> ifft(const Vec<Complex<T>>& xs, Location where = {}) {
  return detail::fourier<Vec<Complex<T>>, T>("ifft", "m.ifft", where, xs);
}

template <detail::Real T>
Vec<Complex<T>> rfft(const Vec<T>& xs, Location where = {}) {
  return detail::fourier<Vec<Complex<T>>, T>("rfft", "m.rfft", where, xs);
}

template <detail::Real T>
Vec<T> irfft(const Index& n, const Vec<Complex<T>>& xs, Location where = {}) {
  return detail::fourier<Vec<T>, T>("irfft", "m.irfft", where, n, xs);
}

template <detail::Real T>
Mat<Complex<T>> fft_rows(const Mat<Complex<T>>& xs, Location where = {}) {
  return detail::fourier<Mat<Complex<T>>, T>("fft_rows", "m.fft_rows", where, xs);
}

template <detail::Real T>
Mat<Complex<T>> ifft_rows(const Mat<Complex<T>>& xs, Location where = {}) {
  return detail::fourier<Mat<Complex<T>>, T>("ifft_rows", "m.ifft_rows", where, xs);
}

template <detail::Real T>
Mat<Complex<T>> rfft_rows(const Mat<T>& xs, Location where = {}) {
  return detail::fourier<Mat<Complex<T>>, T>("rfft_rows", "m.rfft_rows", where, xs);
}

template <detail::Real T>
Mat<T> irfft_rows(const Index& n, const Mat<Complex<T>>& xs, Location where = {}) {
  return detail::fourier<Mat<T>, T>("irfft_rows", "m.irfft_rows", where, n, xs);
}

template <detail::Real T>
Mat<Complex<T>> fft2(const Mat<Complex<T>>& xs, Location where = {}) {
  return detail::fourier<Mat<Complex<T>>, T>("fft2", "m.fft2", where, xs);
}

template <detail::Real T>
Mat<Complex<T>> ifft2(const Mat<Complex<T>>& xs, Location where = {}) {
  return detail::fourier<Mat<Complex<T>>, T>("ifft2", "m.ifft2", where, xs);
}

template <detail::Real T>
Mat<Complex<T>> rfft2(const Mat<T>& xs, Location where = {}) {
  return detail::fourier<Mat<Complex<T>>, T>("rfft2", "m.rfft2", where, xs);
}

template <detail::Real T>
Mat<T> irfft2(const Index& n, const Mat<Complex<T>>& xs, Location where = {}) {
  return detail::fourier<Mat<T>, T>("irfft2", "m.irfft2", where, n, xs);
}

template <detail::Real T>
Tensor<Complex<T>, 3> fft3(const Tensor<Complex<T>, 3>& xs, Location where = {}) {
  return detail::fourier<Tensor<Complex<T>, 3>, T>("fft3", "m.fft3", where, xs);
}

template <detail::Real T>
Tensor<Complex<T>, 3> ifft3(const Tensor<Complex<T>, 3>& xs, Location where = {}) {
  return detail::fourier<Tensor<Complex<T>, 3>, T>("ifft3", "m.ifft3", where, xs);
}

template <detail::Real T>
Tensor<Complex<T>, 3> rfft3(const Tensor<T, 3>& xs, Location where = {}) {
  return detail::fourier<Tensor<Complex<T>, 3>, T>("rfft3", "m.rfft3", where, xs);
}

template <detail::Real T>
Tensor<T, 3> irfft3(const Index& n, const Tensor<Complex<T>, 3>& xs, Location where = {}) {
  return detail::fourier<Tensor<T, 3>, T>("irfft3", "m.irfft3", where, n, xs);
}

// ---- Arithmetic

template <detail::Real T>
Exp<Complex<T>> operator+(const Exp<Complex<T>>& x, const Exp<Complex<T>>& y) {
  return detail::fourier<Exp<Complex<T>>, T>("add", "(m.complex.+)", {nullptr, 0}, x, y);
}

template <detail::Real T>
Exp<Complex<T>> operator-(const Exp<Complex<T>>& x, const Exp<Complex<T>>& y) {
  return detail::fourier<Exp<Complex<T>>, T>("subtract", "(m.complex.-)", {nullptr, 0}, x, y);
}

template <detail::Real T>
Exp<Complex<T>> operator*(const Exp<Complex<T>>& x, const Exp<Complex<T>>& y) {
  return detail::fourier<Exp<Complex<T>>, T>("multiply", "(m.complex.*)", {nullptr, 0}, x, y);
}

template <detail::Real T>
Exp<Complex<T>> operator/(const Exp<Complex<T>>& x, const Exp<Complex<T>>& y) {
  return detail::fourier<Exp<Complex<T>>, T>("divide", "(m.complex./)", {nullptr, 0}, x, y);
}

template <detail::Real T>
Exp<Complex<T>> polar(const Exp<T>& magnitude, const Exp<T>& angle, Location where = {}) {
  return detail::fourier<Exp<Complex<T>>, T>("polar", "m.complex.polar", where, magnitude, angle);
}

template <detail::Real T>
Exp<Complex<T>> conjugate(const Exp<Complex<T>>& z, Location where = {}) {
  return detail::fourier<Exp<Complex<T>>, T>("conjugate", "m.complex.conjugate", where, z);
}

template <detail::Real T>
Exp<Complex<T>> scale(const detail::Like<T>& factor, const Exp<Complex<T>>& z,
                      Location where = {}) {
  return detail::fourier<Exp<Complex<T>>, T>("scale", "m.complex.scale", where, factor, z);
}

template <detail::Real T>
Exp<T> magnitude(const Exp<Complex<T>>& z, Location where = {}) {
  return detail::fourier<Exp<T>, T>("magnitude", "m.complex.magnitude", where, z);
}

template <detail::Real T>
Exp<T> angle(const Exp<Complex<T>>& z, Location where = {}) {
  return detail::fourier<Exp<T>, T>("angle", "m.complex.angle", where, z);
}

template <detail::Real T>
Exp<Complex<T>> exp(const Exp<Complex<T>>& z, Location where = {}) {
  return detail::fourier<Exp<Complex<T>>, T>("exp", "m.complex.exp", where, z);
}

}  // namespace raido::fft
