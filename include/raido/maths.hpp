// The functions of <cmath> and <bit>, on traced scalars.
#pragma once

#include "raido/expression.hpp"

namespace raido {

#define RAIDO_UNARY(name, operation, needs, Result)                            \
  template <detail::Primitive T>                                               \
  Exp<Result> name(const Exp<T>& value) {                                      \
    return detail::operate_on<detail::Needs::needs, Result>(operation, value); \
  }
#define RAIDO_OF_FLOAT(name) RAIDO_UNARY(name, #name, Floats, T)
RAIDO_OF_FLOAT(sqrt)
RAIDO_OF_FLOAT(cbrt)
RAIDO_OF_FLOAT(exp)
RAIDO_OF_FLOAT(log)
RAIDO_OF_FLOAT(log2)
RAIDO_OF_FLOAT(log10)
RAIDO_OF_FLOAT(log1p)
RAIDO_OF_FLOAT(sin)
RAIDO_OF_FLOAT(cos)
RAIDO_OF_FLOAT(tan)
RAIDO_OF_FLOAT(asin)
RAIDO_OF_FLOAT(acos)
RAIDO_OF_FLOAT(atan)
RAIDO_OF_FLOAT(sinh)
RAIDO_OF_FLOAT(cosh)
RAIDO_OF_FLOAT(tanh)
RAIDO_OF_FLOAT(asinh)
RAIDO_OF_FLOAT(acosh)
RAIDO_OF_FLOAT(atanh)
RAIDO_OF_FLOAT(erf)
RAIDO_OF_FLOAT(erfc)
RAIDO_OF_FLOAT(lgamma)
RAIDO_OF_FLOAT(ceil)
RAIDO_OF_FLOAT(floor)
RAIDO_OF_FLOAT(trunc)
RAIDO_UNARY(tgamma, "gamma", Floats, T)
RAIDO_UNARY(rint, "round", Floats, T)
RAIDO_UNARY(isnan, "isnan", Floats, bool)
RAIDO_UNARY(isinf, "isinf", Floats, bool)
RAIDO_UNARY(abs, "abs", Numbers, T)
RAIDO_UNARY(sign, "sgn", Numbers, T)
RAIDO_UNARY(popcount, "popc", Integers, std::int32_t)
RAIDO_UNARY(countl_zero, "clz", Integers, std::int32_t)
RAIDO_UNARY(countr_zero, "ctz", Integers, std::int32_t)
#undef RAIDO_OF_FLOAT
#undef RAIDO_UNARY

#define RAIDO_BINARY(name, needs)                                        \
  template <class Left, class Right>                                     \
    requires detail::Operands<Left, Right>                               \
  auto name(const Left& left, const Right& right) {                      \
    return detail::operate_on<detail::Needs::needs>(#name, left, right); \
  }
RAIDO_BINARY(min, Any)
RAIDO_BINARY(max, Any)
RAIDO_BINARY(pow, Floats)
RAIDO_BINARY(atan2, Floats)
RAIDO_BINARY(hypot, Floats)
RAIDO_BINARY(copysign, Floats)
RAIDO_BINARY(nextafter, Floats)
#undef RAIDO_BINARY

template <class Left, class Right, class Addend>
  requires detail::Operands<Left, Right, Addend>
auto fma(const Left& left, const Right& right, const Addend& addend) {
  return detail::operate_on<detail::Needs::Floats>("fma", left, right, addend);
}

}  // namespace raido
