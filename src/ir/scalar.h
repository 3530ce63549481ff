#pragma once

#include <bit>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "support/scalar_type.h"

namespace raido::ir {

/// A scalar value. Signed integers are kept sign-extended, everything else zero-extended.
struct Constant {
  Scalar type = Scalar::Unit;
  std::uint64_t bits = 0;

  /// `number` wrapped to an integer type, rounded to a float type, or compared with 0 for `bool`.
  static Constant of(Scalar type, std::int64_t number);
  static Constant of_float(Scalar type, double number);
  static Constant load(Scalar type, const void* address);
  /// The least and greatest values; the infinities for floats.
  static Constant lowest(Scalar type);
  static Constant highest(Scalar type);

  void store(void* address) const;
  std::int64_t integer() const { return static_cast<std::int64_t>(bits); }
  /// The nearest `double` to a value of any type.
  double number() const;
  /// As a source literal with its suffix.
  std::string text() const;
  bool operator==(const Constant&) const = default;
};

// The one table of scalar operations: enumerator, name in runtime/core/scalar.h, number of
// operands, operand types, result type. An operation is chosen by the type of its first operand, so
// signed and unsigned division, or float and integer addition, are one entry each.
// clang-format off
#define RAIDO_SCALAR_OPERATIONS(X) \
  X(Add, add, 2, Number, Same) X(Sub, sub, 2, Number, Same) X(Mul, mul, 2, Number, Same) \
  X(Div, div, 2, Number, Same) X(Mod, mod, 2, Number, Same) \
  X(Quot, quot, 2, Integer, Same) X(Rem, rem, 2, Number, Same) X(Pow, pow, 2, Number, Same) \
  X(Min, min, 2, Any, Same) X(Max, max, 2, Any, Same) \
  X(And, and, 2, Bits, Same) X(Or, or, 2, Bits, Same) X(Xor, xor, 2, Bits, Same) \
  X(Not, not, 1, Bits, Same) X(Shl, shl, 2, Integer, Same) X(Shr, shr, 2, Integer, Same) \
  X(Neg, neg, 1, Number, Same) X(Abs, abs, 1, Number, Same) X(Sgn, sgn, 1, Number, Same) \
  X(Eq, eq, 2, Any, Bool) X(Ne, ne, 2, Any, Bool) X(Lt, lt, 2, Any, Bool) X(Le, le, 2, Any, Bool) \
  X(Popc, popc, 1, Integer, I32) X(Clz, clz, 1, Integer, I32) X(Ctz, ctz, 1, Integer, I32) \
  X(MulHi, mul_hi, 2, Integer, Same) \
  X(Sqrt, sqrt, 1, Float, Same) X(Cbrt, cbrt, 1, Float, Same) X(Exp, exp, 1, Float, Same) \
  X(Log, log, 1, Float, Same) X(Log2, log2, 1, Float, Same) X(Log10, log10, 1, Float, Same) \
  X(Log1p, log1p, 1, Float, Same) \
  X(Sin, sin, 1, Float, Same) X(Cos, cos, 1, Float, Same) X(Tan, tan, 1, Float, Same) \
  X(Asin, asin, 1, Float, Same) X(Acos, acos, 1, Float, Same) X(Atan, atan, 1, Float, Same) \
  X(Sinh, sinh, 1, Float, Same) X(Cosh, cosh, 1, Float, Same) X(Tanh, tanh, 1, Float, Same) \
  X(Asinh, asinh, 1, Float, Same) X(Acosh, acosh, 1, Float, Same) X(Atanh, atanh, 1, Float, Same) \
  X(Atan2, atan2, 2, Float, Same) X(Hypot, hypot, 2, Float, Same) \
  X(Gamma, gamma, 1, Float, Same) X(Lgamma, lgamma, 1, Float, Same) \
  X(Erf, erf, 1, Float, Same) X(Erfc, erfc, 1, Float, Same) \
  X(Ceil, ceil, 1, Float, Same) X(Floor, floor, 1, Float, Same) \
  X(Trunc, trunc, 1, Float, Same) X(Round, round, 1, Float, Same) \
  X(Fma, fma, 3, Float, Same) X(Ldexp, ldexp, 2, Float, Same) \
  X(Nextafter, nextafter, 2, Float, Same) X(Copysign, copysign, 2, Float, Same) \
  X(Isnan, isnan, 1, Float, Bool) X(Isinf, isinf, 1, Float, Bool)
// clang-format on

enum class Op : std::uint8_t {
#define RAIDO_ENUMERATOR(enumerator, ...) enumerator,
  RAIDO_SCALAR_OPERATIONS(RAIDO_ENUMERATOR)
#undef RAIDO_ENUMERATOR
  /// To the result's type, as a C cast does; a float with no such integer gives some integer (0
  /// for an infinity or NaN), and a number gives `true` unless it is 0.
  Convert,
  /// The same bits, between a float type and the unsigned type of its width.
  Reinterpret,
  /// `condition, if_true, if_false`
  Select,
};

std::string_view name_of(Op op);
std::optional<Op> op_named(std::string_view name);
int arity(Op op);
/// Whether the table defines `op` for a first operand of this type.
bool accepts(Op op, Scalar type);
/// Not for `Convert`, `Reinterpret` or `Select`, whose result the first operand does not decide.
Scalar result_type(Op op, Scalar operand);
bool is_commutative(Op op);
/// `Div`, `Mod`, `Quot` and `Rem`, which on integers must not be given a divisor of 0.
bool is_division(Op op);
/// Whether the operation is a call into the maths library, or as slow as one.
bool is_expensive(Op op, Scalar operand);
/// Whether the operation can give a NaN although no operand is one. `Reinterpret` does not count,
/// since it is how a program asks for a NaN.
bool may_make_nan(Op op, Scalar operand);
/// Whether the operation has done so.
bool is_new_nan(Op op, std::span<const Constant> operands, Constant result);

/// No value where an integer is divided by zero.
std::optional<Constant> evaluate(Op op, std::span<const Constant> operands, Scalar result);
/// The same, but with no value for a NaN with a payload either, which no literal in C can give.
std::optional<Constant> fold_constants(Op op, std::span<const Constant> operands, Scalar result);

}  // namespace raido::ir
