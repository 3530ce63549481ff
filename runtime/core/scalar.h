// The scalar operations, as rd_<operation>_<type>. Generated code, the constant folder and the
// interpreter all use these definitions. None has undefined behaviour, except that the caller
// must rule out division by zero.
#ifndef RD_SCALAR_H
#define RD_SCALAR_H

#ifndef RD_DEVICE
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#define RD_SCALAR static inline __attribute__((unused))
#define RD_MATH_f32(name) name##f
#define RD_POPC(x) __builtin_popcountll(x)
#define RD_CLZ(x) __builtin_clzll(x)
#define RD_CTZ(x) __builtin_ctzll(x)
#define RD_MUL_HI(x, y) (uint64_t)(__extension__((unsigned __int128)(x) * (y) >> 64))
#endif
#define RD_MATH_f64(name) name

typedef int8_t rd_i8;
typedef int16_t rd_i16;
typedef int32_t rd_i32;
typedef int64_t rd_i64;
typedef uint8_t rd_u8;
typedef uint16_t rd_u16;
typedef uint32_t rd_u32;
typedef uint64_t rd_u64;
typedef uint16_t rd_f16;  // The bits of the number.
typedef float rd_f32;
#ifndef RD_NO_F64  // Some GPUs have no double precision.
typedef double rd_f64;
#endif
typedef uint8_t rd_bool;
typedef uint8_t rd_unit;

// Each macro pastes the names of operations and types as soon as it gets them. `bool`, `and` and
// `isnan` may themselves be macros, which would be expanded if they were passed on.
// clang-format off
#define RD_DEFINE_1(function, T, R, value) RD_SCALAR R function(T x) { return (R)(value); }
#define RD_DEFINE_2(function, T, R, value) RD_SCALAR R function(T x, T y) { return (R)(value); }
#define RD_UNARY(name, T, R, value) RD_DEFINE_1(rd_##name##_##T, rd_##T, rd_##R, value)
#define RD_BINARY(name, T, R, value) RD_DEFINE_2(rd_##name##_##T, rd_##T, rd_##R, value)

#define RD_COMPARISONS(suffix, type) \
  RD_DEFINE_2(rd_eq##suffix, type, rd_bool, x == y) \
  RD_DEFINE_2(rd_ne##suffix, type, rd_bool, x != y) \
  RD_DEFINE_2(rd_lt##suffix, type, rd_bool, x < y) \
  RD_DEFINE_2(rd_le##suffix, type, rd_bool, x <= y)

#define RD_LOGIC(suffix, type) \
  RD_COMPARISONS(suffix, type) \
  RD_DEFINE_2(rd_and##suffix, type, type, x & y) \
  RD_DEFINE_2(rd_or##suffix, type, type, x | y) \
  RD_DEFINE_2(rd_xor##suffix, type, type, x ^ y) \
  RD_DEFINE_2(rd_min##suffix, type, type, x < y ? x : y) \
  RD_DEFINE_2(rd_max##suffix, type, type, x < y ? y : x)

// U is the unsigned type of the same width, and W an unsigned type that C does not promote.
#define RD_INTEGER(T, U, W, bits) \
  RD_LOGIC(_##T, rd_##T) \
  RD_BINARY(add, T, T, (rd_##W)x + (rd_##W)y) \
  RD_BINARY(sub, T, T, (rd_##W)x - (rd_##W)y) \
  RD_BINARY(mul, T, T, (rd_##W)x * (rd_##W)y) \
  RD_BINARY(shl, T, T, (rd_##W)x << (y & (bits - 1))) \
  RD_BINARY(shr, T, T, x >> (y & (bits - 1))) \
  RD_UNARY(neg, T, T, 0 - (rd_##W)x) \
  RD_UNARY(not, T, T, ~x) \
  RD_UNARY(popc, T, i32, RD_POPC((rd_u64)(rd_##U)x)) \
  RD_UNARY(clz, T, i32, x == 0 ? bits : RD_CLZ((rd_u64)(rd_##U)x) - (64 - bits)) \
  RD_UNARY(ctz, T, i32, x == 0 ? bits : RD_CTZ((rd_u64)(rd_##U)x))

#define RD_UNSIGNED(T, W, bits) \
  RD_INTEGER(T, T, W, bits) \
  RD_BINARY(div, T, T, x / y) \
  RD_BINARY(mod, T, T, x % y) \
  RD_BINARY(quot, T, T, x / y) \
  RD_BINARY(rem, T, T, x % y) \
  RD_BINARY(pow, T, T, rd_integer_power(x, y)) \
  RD_UNARY(abs, T, T, x) \
  RD_UNARY(sgn, T, T, x != 0)

// `div` and `mod` round down, `quot` and `rem` towards zero. The lowest value over -1 wraps.
#define RD_SIGNED(T, U, W, bits) \
  RD_INTEGER(T, U, W, bits) \
  RD_BINARY(quot, T, T, y == -1 ? rd_neg_##T(x) : x / y) \
  RD_BINARY(rem, T, T, y == -1 ? 0 : x % y) \
  RD_BINARY(div, T, T, rd_quot_##T(x, y) - (rd_rem_##T(x, y) != 0 && (x ^ y) < 0)) \
  RD_BINARY(mod, T, T, rd_rem_##T(x, y) + (rd_rem_##T(x, y) != 0 && (x ^ y) < 0 ? y : 0)) \
  RD_BINARY(pow, T, T, rd_integer_power((rd_u64)x, (rd_##U)y)) \
  RD_UNARY(abs, T, T, x < 0 ? rd_neg_##T(x) : x) \
  RD_UNARY(sgn, T, T, (x > 0) - (x < 0))

// The functions that C's maths library has under the same name.
#define RD_LIBRARY_UNARY(X, T) \
  X(sqrt, T) X(cbrt, T) X(exp, T) X(log, T) X(log2, T) X(log10, T) X(log1p, T) \
  X(sin, T) X(cos, T) X(tan, T) X(asin, T) X(acos, T) X(atan, T) \
  X(sinh, T) X(cosh, T) X(tanh, T) X(asinh, T) X(acosh, T) X(atanh, T) \
  X(lgamma, T) X(erf, T) X(erfc, T) X(ceil, T) X(floor, T) X(trunc, T)
#define RD_LIBRARY_BINARY(X, T) X(pow, T) X(atan2, T) X(hypot, T) X(copysign, T)
#define RD_CALL_UNARY(name, T) RD_DEFINE_1(rd_##name##_##T, rd_##T, rd_##T, RD_MATH_##T(name)(x))
#define RD_CALL_BINARY(name, T) \
  RD_DEFINE_2(rd_##name##_##T, rd_##T, rd_##T, RD_MATH_##T(name)(x, y))

// `min` and `max` ignore a NaN, as fmin and fmax do, but without a call.
#define RD_FLOAT(T, U) \
  RD_COMPARISONS(_##T, rd_##T) \
  RD_LIBRARY_UNARY(RD_CALL_UNARY, T) \
  RD_LIBRARY_BINARY(RD_CALL_BINARY, T) \
  RD_CALL_BINARY(nextafter, T) \
  RD_BINARY(add, T, T, x + y) \
  RD_BINARY(sub, T, T, x - y) \
  RD_BINARY(mul, T, T, x * y) \
  RD_BINARY(div, T, T, x / y) \
  RD_BINARY(rem, T, T, RD_MATH_##T(fmod)(x, y)) \
  RD_BINARY(mod, T, T, rd_rem_##T(x, y) + (rd_rem_##T(x, y) != 0 && (x < 0) != (y < 0) ? y : 0)) \
  RD_BINARY(min, T, T, y != y ? x : x < y ? x : y) \
  RD_BINARY(max, T, T, y != y ? x : x > y ? x : y) \
  RD_UNARY(neg, T, T, -x) \
  RD_UNARY(abs, T, T, RD_MATH_##T(fabs)(x)) \
  RD_UNARY(sgn, T, T, x != x ? x : (rd_##T)((x > 0) - (x < 0))) \
  RD_UNARY(gamma, T, T, RD_MATH_##T(tgamma)(x)) \
  RD_UNARY(round, T, T, RD_MATH_##T(rint)(x)) \
  RD_UNARY(isnan, T, bool, x != x) \
  RD_UNARY(isinf, T, bool, rd_abs_##T(x) == (rd_##T)INFINITY) \
  RD_SCALAR rd_##T rd_fma_##T(rd_##T x, rd_##T y, rd_##T z) { return RD_MATH_##T(fma)(x, y, z); } \
  RD_SCALAR rd_##T rd_ldexp_##T(rd_##T x, rd_i32 y) { return RD_MATH_##T(ldexp)(x, y); } \
  RD_SCALAR rd_##U rd_to_bits_##T(rd_##T x) { \
    union { rd_##T number; rd_##U bits; } both; both.number = x; return both.bits; } \
  RD_SCALAR rd_##T rd_from_bits_##T(rd_##U x) { \
    union { rd_##T number; rd_##U bits; } both; both.bits = x; return both.number; } \
  /* The integer part, to be cast to any integer type; 0 where there is none in 64 bits. */ \
  RD_UNARY(small_integer_part, T, i32, rd_abs_##T(x) < (rd_##T)2147483648.0f ? (rd_i32)x \
           : rd_abs_##T(x) < (rd_##T)INFINITY ? -2147483647 - 1 : 0) \
  RD_UNARY(integer_part, T, u64, rd_abs_##T(x) < (rd_##T)9223372036854775808.0f ? (rd_u64)(rd_i64)x \
           : x > 0 && x < (rd_##T)18446744073709551616.0f ? (rd_u64)x \
           : x == -(rd_##T)9223372036854775808.0f ? (rd_u64)1 << 63 : 0)

RD_SCALAR rd_u64 rd_integer_power(rd_u64 base, rd_u64 exponent) {
  rd_u64 result = 1;
  for (; exponent != 0; exponent >>= 1, base *= base) {
    result *= (exponent & 1) != 0 ? base : 1;
  }
  return result;
}

RD_LOGIC(_bool, rd_bool)
RD_UNARY(not, bool, bool, x ^ 1)
RD_UNSIGNED(u8, u32, 8)
RD_UNSIGNED(u16, u32, 16)
RD_UNSIGNED(u32, u32, 32)
RD_UNSIGNED(u64, u64, 64)
RD_SIGNED(i8, u8, u32, 8)
RD_SIGNED(i16, u16, u32, 16)
RD_SIGNED(i32, u32, u32, 32)
RD_SIGNED(i64, u64, u64, 64)
RD_FLOAT(f32, u32)
#ifndef RD_NO_F64
RD_FLOAT(f64, u64)
#endif

RD_BINARY(mul_hi, u8, u8, ((rd_u32)x * y) >> 8)
RD_BINARY(mul_hi, u16, u16, ((rd_u32)x * y) >> 16)
RD_BINARY(mul_hi, u32, u32, ((rd_u64)x * y) >> 32)
RD_BINARY(mul_hi, u64, u64, RD_MUL_HI(x, y))
RD_BINARY(mul_hi, i8, i8, ((rd_i32)x * y) >> 8)
RD_BINARY(mul_hi, i16, i16, ((rd_i32)x * y) >> 16)
RD_BINARY(mul_hi, i32, i32, ((rd_i64)x * y) >> 32)
RD_BINARY(mul_hi, i64, i64,
          rd_mul_hi_u64((rd_u64)x, (rd_u64)y) - (x < 0 ? (rd_u64)y : 0) - (y < 0 ? (rd_u64)x : 0))

// Half precision is computed in single precision and rounded back.

#ifdef RD_CONVERTS_HALVES
#define rd_f32_from_f16 rd_widen_half

// A device has a NaN of its own.
RD_SCALAR rd_f16 rd_f16_from_f32(rd_f32 x) {
  return x != x ? (rd_f16)((rd_to_bits_f32(x) >> 16 & 0x8000) | 0x7e00) : rd_narrow_to_half(x);
}
#else
RD_SCALAR rd_f32 rd_f32_from_f16(rd_f16 x) {
  const rd_u32 magnitude = (rd_u32)(x & 0x7fff) << 13;
  // Scaling by 2^112 moves the exponent to its new bias, and normalises subnormal numbers.
  const rd_u32 finite = rd_to_bits_f32(rd_from_bits_f32(magnitude) * rd_from_bits_f32(0x77800000));
  const rd_u32 bits = magnitude >= 0x0f800000 ? magnitude | 0x7f800000 : finite;
  return rd_from_bits_f32(bits | (rd_u32)(x & 0x8000) << 16);
}

RD_SCALAR rd_f16 rd_f16_from_f32(rd_f32 x) {
  const rd_u32 sign = (rd_to_bits_f32(x) >> 16) & 0x8000;
  const rd_f32 magnitude = rd_abs_f32(x);
  if (!(magnitude < 65520.0f)) {
    return (rd_f16)(sign | (x != x ? 0x7e00 : 0x7c00));
  }
  // Rounds by adding a power of two whose unit in the last place equals that of the f16 result. The
  // low bits of the sum are then the rounded significand.
  const rd_i32 exponent = rd_max_i32((rd_i32)(rd_to_bits_f32(magnitude) >> 23) - 127, -14);
  const rd_f32 shifter = rd_from_bits_f32((rd_u32)(exponent + 127 + 13) << 23);
  const rd_u32 significand = rd_to_bits_f32(magnitude + shifter) & 0xfff;
  return (rd_f16)(sign | (((rd_u32)(exponent + 14) << 10) + significand));
}
#endif

#ifndef RD_NO_F64
RD_SCALAR rd_f16 rd_f16_from_f64(rd_f64 x) {
  const rd_u32 sign = (rd_u32)(rd_to_bits_f64(x) >> 48) & 0x8000;
  const rd_f64 magnitude = rd_abs_f64(x);
  if (!(magnitude < 65520.0)) {
    return (rd_f16)(sign | (x != x ? 0x7e00 : 0x7c00));
  }
  const rd_i32 exponent = rd_max_i32((rd_i32)(rd_to_bits_f64(magnitude) >> 52) - 1023, -14);
  const rd_f64 shifter = rd_from_bits_f64((rd_u64)(exponent + 1023 + 42) << 52);
  const rd_u32 significand = (rd_u32)rd_to_bits_f64(magnitude + shifter) & 0xfff;
  return (rd_f16)(sign | (((rd_u32)(exponent + 14) << 10) + significand));
}
#endif

#define RD_HALF_UNARY(name, T) \
  RD_DEFINE_1(rd_##name##_f16, rd_f16, rd_f16, rd_f16_from_f32(rd_##name##_f32(rd_f32_from_f16(x))))
#define RD_HALF_BINARY(name, T) RD_DEFINE_2(rd_##name##_f16, rd_f16, rd_f16, \
  rd_f16_from_f32(rd_##name##_f32(rd_f32_from_f16(x), rd_f32_from_f16(y))))
#define RD_HALF_COMPARISON(name) \
  RD_BINARY(name, f16, bool, rd_##name##_f32(rd_f32_from_f16(x), rd_f32_from_f16(y)))

RD_LIBRARY_UNARY(RD_HALF_UNARY, f16)
RD_LIBRARY_BINARY(RD_HALF_BINARY, f16)
RD_HALF_BINARY(add, f16) RD_HALF_BINARY(sub, f16) RD_HALF_BINARY(mul, f16) RD_HALF_BINARY(div, f16)
RD_HALF_BINARY(rem, f16) RD_HALF_BINARY(mod, f16) RD_HALF_BINARY(min, f16) RD_HALF_BINARY(max, f16)
RD_HALF_UNARY(sgn, f16) RD_HALF_UNARY(gamma, f16) RD_HALF_UNARY(round, f16)
RD_HALF_COMPARISON(eq) RD_HALF_COMPARISON(ne) RD_HALF_COMPARISON(lt) RD_HALF_COMPARISON(le)
RD_UNARY(neg, f16, f16, x ^ 0x8000)
RD_UNARY(abs, f16, f16, x & 0x7fff)
RD_UNARY(isnan, f16, bool, (x & 0x7fff) > 0x7c00)
RD_UNARY(isinf, f16, bool, (x & 0x7fff) == 0x7c00)
RD_UNARY(to_bits, f16, u16, x)
RD_UNARY(from_bits, f16, f16, x)
RD_UNARY(integer_part, f16, u64, rd_integer_part_f32(rd_f32_from_f16(x)))

    // clang-format on

    // The product of two f16 numbers is exact in f32, but the sum may be rounded twice: to f32 and
    // then to f16. So an inexact sum is first rounded to the neighbour whose last bit is odd, which
    // the second rounding cannot mistake for a tie.
    RD_SCALAR rd_f16 rd_fma_f16(rd_f16 x, rd_f16 y, rd_f16 z) {
  const rd_f32 product = rd_f32_from_f16(x) * rd_f32_from_f16(y);
  const rd_f32 addend = rd_f32_from_f16(z);
  const rd_f32 sum = product + addend;
  const rd_f32 added = sum - product;
  const rd_f32 error = (product - (sum - added)) + (addend - added);
  rd_u32 bits = rd_to_bits_f32(sum);
  if (rd_abs_f32(error) > 0 && bits % 2 == 0) {
    bits = (error > 0) == (sum > 0) ? bits + 1 : bits - 1;
  }
  return rd_f16_from_f32(rd_from_bits_f32(bits));
}

RD_SCALAR rd_f16 rd_ldexp_f16(rd_f16 x, rd_i32 y) {
  return rd_f16_from_f32(rd_ldexp_f32(rd_f32_from_f16(x), y));
}

RD_SCALAR rd_f16 rd_nextafter_f16(rd_f16 x, rd_f16 y) {
  if (rd_isnan_f16(x) || rd_isnan_f16(y)) {
    return 0x7e00;
  }
  if (rd_eq_f16(x, y)) {
    return y;
  }
  if (rd_abs_f16(x) == 0) {
    return (rd_f16)((y & 0x8000) | 1);
  }
  return (rd_f16)(rd_lt_f16(x, y) == (x < 0x8000) ? x + 1 : x - 1);
}

#endif
