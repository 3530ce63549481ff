// The vector operations that are algorithms: division of integers, floats to integers, and the
// transcendental functions.
#pragma once

#include "runtime/simd/spaced.h"

// clang-format off

// Defines `name` as the scalar `function` of each lane. The functions called `rd_any_...` are the
// slow paths, which take any operands.
#define RD_LANEWISE_1(name, R, T, function) RD_OUTLINED rd_v##R name(rd_v##T x) { \
  rd_##T xs[RD_LANES]; rd_##R results[RD_LANES]; \
  rd_vstore_##T(xs, x); \
  RD_EACH(RD_LANES) { results[lane] = (rd_##R)function(xs[lane]); } \
  return rd_vload_##R(results); }
#define RD_LANEWISE_2(name, T, S, function) RD_OUTLINED rd_v##S name(rd_v##S x, rd_v##S y) { \
  rd_##T xs[RD_LANES], ys[RD_LANES]; \
  rd_vstore_##S(xs, x); rd_vstore_##S(ys, y); \
  RD_EACH(RD_LANES) { xs[lane] = function(xs[lane], ys[lane]); } \
  return rd_vload_##S(xs); }

// ---- Floats to integers, wrapping as the scalar conversion does

RD_LANEWISE_1(rd_any_u64_from_f64, u64, f64, rd_integer_part_f64)
RD_INLINE bool rd_all_below_f64(rd_vf64 x, rd_f64 limit) {
  return rd_all(rd_vlt_f64(rd_vabs_f64(x), rd_vsplat_f64(limit))); }
#ifdef RD_WASM
RD_INLINE rd_vu32 rd_small_i32_from_f64(rd_vf64 x) { return (rd_ru32)RD_BOTH_NARROWED(wasm_i32x4_trunc_sat_f64x2_zero, x); }
#else
RD_INLINE rd_vu32 rd_small_i32_from_f64(rd_vf64 x) { return RD_NARROWED(rd_rf64, rd_hi32); }
#endif
#ifdef RD_AVX512
#define RD_WIDE_LIMIT 0x1p63
RD_INLINE rd_vu64 rd_small_i64_from_f64(rd_vf64 x) { return RD_BOTH(u64, rd_ru64, rd_rf64, rd_ri64); }
#elif defined(RD_AVX2)
#define RD_WIDE_LIMIT 0x1p50
RD_INLINE rd_vu64 rd_small_i64_from_f64(rd_vf64 x) { return rd_modest_from_f64(rd_vtrunc_f64(x)); }
#else
#define RD_WIDE_LIMIT 0x1p31
RD_INLINE rd_vu64 rd_small_i64_from_f64(rd_vf64 x) { return rd_vu64_from_i32(rd_small_i32_from_f64(x)); }
#endif
RD_VCONVERT(u64, f64, __builtin_expect(rd_all_below_f64(x, RD_WIDE_LIMIT), 1)
                          ? rd_small_i64_from_f64(x) : rd_any_u64_from_f64(x))
RD_VCONVERT(u64, f32, rd_vu64_from_f64(rd_vf64_from_f32(x)))
RD_VCONVERT(u32, f64, rd_vu32_from_u64(rd_vu64_from_f64(x)))
RD_OUTLINED rd_vu32 rd_any_u32_from_f32(rd_vf32 x) { return rd_vu32_from_f64(rd_vf64_from_f32(x)); }
RD_VCONVERT(u32, f32, __builtin_expect(rd_all(rd_vlt_f32(rd_vabs_f32(x), rd_vsplat_f32(0x1p31f))), 1)
                          ? (rd_ru32)__builtin_convertvector(x, rd_ri32) : rd_any_u32_from_f32(x))

// As in scalar.h, a finite number beyond the range of i32 gives the lowest i32, and an infinity or
// NaN gives 0.
#define RD_VSMALL(T, x) rd_vselect_##T(rd_vlt_##T(rd_vabs_##T(x), rd_vsplat_##T(0x1p31f)), x, \
  rd_vselect_##T(rd_vlt_##T(rd_vabs_##T(x), rd_vsplat_##T(INFINITY)), rd_vsplat_##T(-0x1p31f), rd_vsplat_##T(0)))
RD_VCONVERT(i32, f32, (rd_ru32)__builtin_convertvector(RD_VSMALL(f32, x), rd_ri32))
RD_VCONVERT(i32, f64, rd_small_i32_from_f64(RD_VSMALL(f64, x)))

// ---- Division of integers. No divisor is 0. Multiplying by the reciprocal lets the C compiler
// move the one division out of a loop whose divisor does not change.

// Divides modest integers in double precision. The dividend is first moved by 0.5, with the sign of
// `side`, so that the product's rounding error cannot carry it across an integer.
#define RD_QUOTIENT(round, side) rd_modest_from_f64(rd_v##round##_f64(rd_vmul_f64( \
  rd_vadd_f64(dividend, rd_vcopysign_f64(rd_vsplat_f64(0.5), side)), rd_vdiv_f64(rd_vsplat_f64(1), divisor))))
#define RD_VDIVIDE_32(T, divide, remainder, round, side) \
  RD_INLINE rd_vu32 rd_v##divide##_##T(rd_vu32 x, rd_vu32 y) { \
    const rd_vf64 dividend = rd_vf64_from_##T(x), divisor = rd_vf64_from_##T(y); \
    return rd_vu32_from_u64(RD_QUOTIENT(round, side)); } \
  RD_INLINE rd_vu32 rd_v##remainder##_##T(rd_vu32 x, rd_vu32 y) { \
    return x - y * rd_v##divide##_##T(x, y); }
RD_VDIVIDE_32(i32, div, mod, floor, divisor)
RD_VDIVIDE_32(i32, quot, rem, trunc, dividend)
RD_VDIVIDE_32(u32, div, mod, trunc, divisor)

// For a constant divisor above 0, the C compiler multiplies integers, which is quicker still.
#define RD_VDIVIDE_BY(T, divide, remainder, quotient) \
  RD_INLINE rd_vu32 rd_v##divide##_by_##T(rd_vu32 a, rd_##T y) { \
    const rd_r##T x = (rd_r##T)a; return (rd_ru32)(quotient); } \
  RD_INLINE rd_vu32 rd_v##remainder##_by_##T(rd_vu32 x, rd_##T y) { \
    return x - (rd_u32)y * rd_v##divide##_by_##T(x, y); }
RD_VDIVIDE_BY(i32, div, mod, ((x ^ x >> 31) / y) ^ x >> 31)
RD_VDIVIDE_BY(i32, quot, rem, x / y)
RD_VDIVIDE_BY(u32, div, mod, x / y)

// rd_divide_register divides in two steps, with a reciprocal that is a little too small, so that
// neither estimate is too great. The first gives the quotient's upper bits, and the second divides
// what remains. The sum may still be 1 short, which the last line corrects.
#if defined(RD_AVX512)
RD_INLINE rd_ru64 rd_divide_register(rd_ru64 x, rd_ru64 y) {
  const rd_rf64 reciprocal = (1 - 0x1p-49) / __builtin_convertvector(y, rd_rf64);
  rd_ru64 quotient = __builtin_convertvector(__builtin_convertvector(x, rd_rf64) * reciprocal, rd_ru64);
  x -= quotient * y;
  const rd_ru64 more = __builtin_convertvector(__builtin_convertvector(x, rd_rf64) * reciprocal, rd_ru64);
  quotient += more;
  return RD_BLEND_u64(RD_COMPARE_u64(x - more * y, y, <, 1, 17), quotient, quotient + 1);
}
#elif defined(RD_AVX2)
// Only modest numbers convert to integers here, so each step gives about 32 bits.
RD_INLINE rd_ru64 rd_estimate_quotient(rd_ru64 x, rd_rf64 reciprocal) {
  return (rd_ru64)(RD_ROUND_f64(rd_halves_to_f64(x, 0) * reciprocal, floor, 9) + 0x1p52) - 0x4330000000000000; }
RD_INLINE rd_ru64 rd_divide_register(rd_ru64 x, rd_ru64 y) {
  const rd_rf64 reciprocal = (1 - 0x1p-49) / rd_halves_to_f64(y, 0);
  const rd_ru64 upper = rd_estimate_quotient(x, reciprocal * 0x1p-32);
  x -= rd_multiply_words(upper, y) << 32;
  const rd_ru64 more = rd_estimate_quotient(x, reciprocal);
  return (upper << 32) + more - (rd_ru64)(x - more * y >= y);
}
#endif

// Defines the divisions of any 64-bit numbers, as <prefix>div_u64 and so on. Where the signs differ,
// rounding down is rounding the magnitude up.
#define RD_DIVIDE_MAGNITUDES(x, y) (rd_vu64){rd_divide_register((x).low, (y).low), rd_divide_register((x).high, (y).high)}
#define RD_VDIVIDE_WIDE(prefix) \
  RD_INLINE rd_vu64 prefix##div_u64(rd_vu64 x, rd_vu64 y) { return RD_DIVIDE_MAGNITUDES(x, y); } \
  RD_INLINE rd_vu64 prefix##quot_i64(rd_vu64 x, rd_vu64 y) { \
    const rd_vu64 sign = rd_vshr_i64(rd_vxor_u64(x, y), rd_vsplat_u64(63)), dividend = rd_vabs_i64(x), divisor = rd_vabs_i64(y); \
    return rd_vsub_u64(rd_vxor_u64(RD_DIVIDE_MAGNITUDES(dividend, divisor), sign), sign); } \
  RD_INLINE rd_vu64 prefix##div_i64(rd_vu64 x, rd_vu64 y) { \
    const rd_vu64 sign = rd_vshr_i64(rd_vxor_u64(x, y), rd_vsplat_u64(63)), divisor = rd_vabs_i64(y); \
    const rd_vu64 dividend = rd_vadd_u64(rd_vabs_i64(x), rd_vand_u64(sign, rd_vadd_u64(divisor, sign))); \
    return rd_vsub_u64(rd_vxor_u64(RD_DIVIDE_MAGNITUDES(dividend, divisor), sign), sign); }
#if defined(RD_AVX512)
RD_VDIVIDE_WIDE(rd_v)
#else
#ifdef RD_AVX2
RD_VDIVIDE_WIDE(rd_any_)
#else
RD_LANEWISE_2(rd_any_div_i64, i64, u64, rd_div_i64)
RD_LANEWISE_2(rd_any_quot_i64, i64, u64, rd_quot_i64)
RD_LANEWISE_2(rd_any_div_u64, u64, u64, rd_div_u64)
#endif
// Without AVX-512, modest integers are much quicker to divide than huge ones. The slow path takes
// registers, since GCC copies a structure in pieces, and loading them as one would stall.
#define RD_VDIVIDE_64(T, divide, round, side) \
  RD_OUTLINED rd_vu64 rd_huge_##divide##_##T(rd_ru64 x_low, rd_ru64 x_high, rd_ru64 y_low, rd_ru64 y_high) { \
    return rd_any_##divide##_##T((rd_vu64){x_low, x_high}, (rd_vu64){y_low, y_high}); } \
  RD_INLINE rd_vu64 rd_v##divide##_##T(rd_vu64 x, rd_vu64 y) { \
    const rd_vf64 dividend = rd_modest_to_f64(x), divisor = rd_modest_to_f64(y); \
    const rd_vu64 quotient = RD_QUOTIENT(round, side); \
    return __builtin_expect(rd_are_modest_##T(x) & rd_are_modest_##T(y), 1) \
        ? quotient : rd_huge_##divide##_##T(x.low, x.high, y.low, y.high); }
RD_VDIVIDE_64(i64, div, floor, divisor)
RD_VDIVIDE_64(i64, quot, trunc, dividend)
RD_VDIVIDE_64(u64, div, trunc, divisor)
#endif
#define RD_VREMAINDER_64(T, divide, remainder) \
  RD_INLINE rd_vu64 rd_v##remainder##_##T(rd_vu64 x, rd_vu64 y) { \
    return rd_vsub_u64(x, rd_vmul_u64(y, rd_v##divide##_##T(x, y))); }
RD_VREMAINDER_64(i64, div, mod) RD_VREMAINDER_64(i64, quot, rem) RD_VREMAINDER_64(u64, div, mod)

// ---- The commonest single-precision functions are here, since a call into a library would spill
// every vector register.

RD_INLINE rd_vf32 rd_vexp_f32(rd_vf32 x) {
  // Beyond these bounds the result is 0 or infinite. A NaN passes both tests.
  x = rd_vselect_f32(rd_vlt_f32(x, rd_vsplat_f32(-104)), rd_vsplat_f32(-104), x);
  x = rd_vselect_f32(rd_vlt_f32(rd_vsplat_f32(89), x), rd_vsplat_f32(89), x);
  // x = n log 2 + r. Adding 1.5 * 2^23 leaves n in the low bits.
  const rd_vf32 shifted = x * 1.44269504f + 0x1.8p23f, n = shifted - 0x1.8p23f;
  const rd_vf32 r = x - n * 0x1.62e4p-1f - n * 0x1.7f7d1cp-20f;
  const rd_vf32 tail = 0.5f + r * (1.0f / 6 + r * (1.0f / 24 + r * (1.0f / 120 +
                       r * (1.0f / 720 + r * (1.0f / 5040)))));
  // 2^n is applied in two halves, so that subnormal and infinite results come out right.
  const rd_ru32 whole = (rd_ru32)shifted - 0x4B400000, half = (rd_ru32)((rd_ri32)whole >> 1);
  return (1.0f + (r + r * r * tail)) * (rd_rf32)((half + 127) << 23) *
         (rd_rf32)((whole - half + 127) << 23);
}

RD_LANEWISE_1(rd_any_log_f32, f32, f32, rd_log_f32)
RD_INLINE rd_vf32 rd_vlog_f32(rd_vf32 x) {
  const rd_ru32 bits = (rd_ru32)x;
  if (RD_UNLIKELY(!rd_all(rd_vlt_u32(bits - 0x00800000, rd_vsplat_u32(0x7F000000))))) {
    return rd_any_log_f32(x);
  }
  // x = 2^n (1 + f) with 1 + f within a factor of sqrt 2 of 1, and log (1 + f) = 2 atanh s.
  const rd_ri32 exponent = (rd_ri32)(bits - 0x3F3504F3) >> 23;
  const rd_vf32 n = __builtin_convertvector(exponent, rd_rf32);
  const rd_vf32 f = (rd_rf32)(bits - ((rd_ru32)exponent << 23)) - 1.0f;
  const rd_vf32 s = f / (2.0f + f), z = s * s;
  const rd_vf32 series = z * (2.0f / 3 + z * (2.0f / 5 + z * (2.0f / 7 + z * (2.0f / 9))));
  return n * 0x1.62e4p-1f + (f - (s * (f - series) - n * 0x1.7f7d1cp-20f));
}

// sin (x + phase * pi), in double precision, which keeps large arguments accurate.
RD_INLINE rd_rf64 rd_sine(rd_rf64 x, rd_f64 phase) {
  // x = turns * pi + r. The first part of pi is short enough for its product to be exact.
  const rd_rf64 shifted = x * 0x1.45f306dc9c883p-2 + phase + 0x1.8p52;
  const rd_rf64 turns = shifted - 0x1.8p52 - phase;
  const rd_rf64 r = x - turns * 0x1.921fb5p+1 - turns * 0x1.110b4611a6263p-25, z = r * r;
  const rd_rf64 sine = r * (1 + z * (-1.0 / 6 + z * (1.0 / 120 + z * (-1.0 / 5040 + z * (1.0 / 362880 +
                       z * (-1.0 / 39916800 + z * (1.0 / 6227020800)))))));
  return (rd_rf64)((rd_ru64)sine ^ (rd_ru64)shifted << 63);
}
#define RD_VSINE(name, phase) \
  RD_LANEWISE_1(rd_any_##name##_f32, f32, f32, rd_##name##_f32) \
  RD_OUTLINED rd_vf32 rd_v##name##_f32(rd_vf32 x) { \
    if (RD_UNLIKELY(!rd_all(rd_vlt_f32(rd_vabs_f32(x), rd_vsplat_f32(0x1p26f))))) { \
      return rd_any_##name##_f32(x); } \
    const rd_vf64 wide = rd_vf64_from_f32(x); \
    return rd_vf32_from_f64((rd_vf64){rd_sine(wide.low, phase), rd_sine(wide.high, phase)}); }
RD_VSINE(sin, 0)
RD_VSINE(cos, 0.5)

// ---- The rest come from glibc's vector library, which -lm brings in, or go lane by lane.

#if defined(__x86_64__) && defined(__GLIBC__) && __GLIBC__ * 100 + __GLIBC_MINOR__ >= 235
#if defined(RD_AVX512)
#define RD_MVEC_f32(arguments, name) _ZGVeN16##arguments##_##name##f
#define RD_MVEC_f64(arguments, name) _ZGVeN8##arguments##_##name
#elif defined(RD_AVX2)
#define RD_MVEC_f32(arguments, name) _ZGVdN8##arguments##_##name##f
#define RD_MVEC_f64(arguments, name) _ZGVdN4##arguments##_##name
#else
#define RD_MVEC_f32(arguments, name) _ZGVbN4##arguments##_##name##f
#define RD_MVEC_f64(arguments, name) _ZGVbN2##arguments##_##name
#endif
#define RD_VMATHS_1(name, T, bits) \
  __attribute__((const)) rd_r##T RD_MVEC_##T(v, name)(rd_r##T); \
  RD_V1_##bits(name##_, T, T, RD_MVEC_##T(v, name)(x))
#define RD_VMATHS_2(name, T, bits) \
  __attribute__((const)) rd_r##T RD_MVEC_##T(vv, name)(rd_r##T, rd_r##T); \
  RD_V2_##bits(name##_, T, T, RD_MVEC_##T(vv, name)(x, y))
#else
#define RD_VMATHS_1(name, T, bits) RD_LANEWISE_1(rd_v##name##_##T, T, T, rd_##name##_##T)
#define RD_VMATHS_2(name, T, bits) RD_LANEWISE_2(rd_v##name##_##T, T, T, rd_##name##_##T)
#endif
#define RD_VMATHS(T, bits) \
  RD_VMATHS_1(cbrt, T, bits) RD_VMATHS_1(log2, T, bits) RD_VMATHS_1(log10, T, bits) \
  RD_VMATHS_1(log1p, T, bits) \
  RD_VMATHS_1(tan, T, bits) RD_VMATHS_1(asin, T, bits) RD_VMATHS_1(acos, T, bits) \
  RD_VMATHS_1(atan, T, bits) RD_VMATHS_1(sinh, T, bits) RD_VMATHS_1(cosh, T, bits) \
  RD_VMATHS_1(tanh, T, bits) RD_VMATHS_1(asinh, T, bits) RD_VMATHS_1(acosh, T, bits) \
  RD_VMATHS_1(atanh, T, bits) RD_VMATHS_1(erf, T, bits) RD_VMATHS_1(erfc, T, bits) \
  RD_VMATHS_2(pow, T, bits) RD_VMATHS_2(atan2, T, bits) RD_VMATHS_2(hypot, T, bits)
RD_VMATHS(f32, 32)
RD_VMATHS(f64, 64)
RD_VMATHS_1(sin, f64, 64)
RD_VMATHS_1(cos, f64, 64)
RD_VMATHS_1(exp, f64, 64)
RD_VMATHS_1(log, f64, 64)
// clang-format on
