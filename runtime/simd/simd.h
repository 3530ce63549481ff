// Values with RD_LANES lanes, as rd_v<type>, and the operations of scalar.h on them, as
// rd_v<operation>_<type>. A 64-bit type takes two registers, since compilers make poor code for a
// vector that is wider than one. Narrow integers are held extended to 32 bits.
#pragma once

#include "runtime/simd/registers.h"

// clang-format off
typedef rd_ru32 rd_vu32, rd_vi32, rd_vu16, rd_vi16, rd_vu8, rd_vi8, rd_vf16;
typedef rd_rf32 rd_vf32;
typedef struct { rd_ru64 low, high; } rd_vu64, rd_vi64;
typedef struct { rd_rf64 low, high; } rd_vf64;

#define RD_LANE_BITS __builtin_ctz(RD_LANES)

// ---- Masks

RD_INLINE rd_vbool rd_vsplat_bool(rd_bool x) { return RD_MASK_SPLAT(x); }
RD_INLINE rd_vbool rd_vand_bool(rd_vbool x, rd_vbool y) { return RD_MASK_LOGIC(x, &, y); }
RD_INLINE rd_vbool rd_vor_bool(rd_vbool x, rd_vbool y) { return RD_MASK_LOGIC(x, |, y); }
RD_INLINE rd_vbool rd_vxor_bool(rd_vbool x, rd_vbool y) { return RD_MASK_LOGIC(x, ^, y); }
RD_INLINE rd_vbool rd_veq_bool(rd_vbool x, rd_vbool y) { return RD_MASK_LOGIC(x, ^ ~, y); }
RD_INLINE rd_vbool rd_vlt_bool(rd_vbool x, rd_vbool y) { return RD_MASK_LOGIC(y, & ~, x); }
RD_INLINE rd_vbool rd_vle_bool(rd_vbool x, rd_vbool y) { return RD_MASK_LOGIC(y, | ~, x); }
RD_INLINE rd_vbool rd_vnot_bool(rd_vbool x) { return rd_vxor_bool(x, rd_vsplat_bool(1)); }
RD_INLINE rd_vbool rd_vselect_bool(rd_vbool m, rd_vbool x, rd_vbool y) {
  return rd_vor_bool(rd_vand_bool(m, x), rd_vlt_bool(m, y)); }
#define rd_vne_bool rd_vxor_bool
#define rd_vmin_bool rd_vand_bool
#define rd_vmax_bool rd_vor_bool

#define RD_ALL rd_vsplat_bool(1)
RD_INLINE unsigned rd_bits(rd_vbool m) { return RD_MASK_BITS(RD_MASK_WORDS(m)); }
RD_INLINE bool rd_any(rd_vbool m) { return rd_bits(m) != 0; }
RD_INLINE bool rd_all(rd_vbool m) { return rd_bits(m) == (1u << RD_LANES) - 1; }
RD_INLINE int rd_count(rd_vbool m) { return __builtin_popcount(rd_bits(m)); }
// `count` is from 0 to RD_LANES.
RD_INLINE rd_vbool rd_first_lanes(int64_t count) { return RD_MASK_FIRST(count); }
RD_INLINE rd_bool rd_vlane_bool(rd_vbool m, int64_t lane) { return rd_bits(m) >> lane & 1; }

// ---- Defining an operation by what it does to a register

// RD_V1, RD_V2 and RD_VTEST define a unary operation, a binary one and a comparison, for lanes of
// 32 or 64 bits. `value` is an expression over the registers `x` and `y`, which have type T; S is
// the type that holds the result. For example, RD_V2_32(add_, u32, u32, x + y) is rd_vadd_u32.
#define RD_V1_32(name, T, S, value) RD_INLINE rd_v##T rd_v##name##T(rd_v##T a) { \
  const rd_r##T x = (rd_r##T)a; return (rd_r##S)(value); }
#define RD_V2_32(name, T, S, value) RD_INLINE rd_v##T rd_v##name##T(rd_v##T a, rd_v##T b) { \
  const rd_r##T x = (rd_r##T)a, y = (rd_r##T)b; return (rd_r##S)(value); }
#define RD_VTEST_32(name, T, ...) RD_INLINE rd_vbool rd_v##name##T(rd_v##T a, rd_v##T b) { \
  return RD_MASK_OF(RD_COMPARE_##T((rd_r##T)a, (rd_r##T)b, __VA_ARGS__)); }
#define RD_V1_64(name, T, S, value) RD_INLINE rd_v##T rd_v##name##T(rd_v##T a) { \
  rd_r##T x = (rd_r##T)a.low; const rd_r##S low = (rd_r##S)(value); \
  x = (rd_r##T)a.high; return (rd_v##T){low, (rd_r##S)(value)}; }
#define RD_V2_64(name, T, S, value) RD_INLINE rd_v##T rd_v##name##T(rd_v##T a, rd_v##T b) { \
  rd_r##T x = (rd_r##T)a.low, y = (rd_r##T)b.low; const rd_r##S low = (rd_r##S)(value); \
  x = (rd_r##T)a.high; y = (rd_r##T)b.high; return (rd_v##T){low, (rd_r##S)(value)}; }
#define RD_VTEST_64(name, T, ...) RD_INLINE rd_vbool rd_v##name##T(rd_v##T a, rd_v##T b) { \
  return RD_MASK_JOIN(RD_COMPARE_##T((rd_r##T)a.low, (rd_r##T)b.low, __VA_ARGS__), \
                      RD_COMPARE_##T((rd_r##T)a.high, (rd_r##T)b.high, __VA_ARGS__)); }

// ---- Moving lanes. rd_valternate gives the even or odd lanes of x and y laid end to end, and lane
// i of rd_vpermute(x, scale, start) is lane (i * scale + start) mod RD_LANES of x.

#define RD_VLANES_32(T) \
  RD_INLINE rd_v##T rd_vsplat_##T(rd_##T x) { return RD_ENTER(x) - (rd_r##T){0}; } \
  RD_INLINE rd_##T rd_vlane_##T(rd_v##T x, int64_t lane) { return x[lane]; } \
  RD_INLINE rd_v##T rd_vselect_##T(rd_vbool m, rd_v##T x, rd_v##T y) { \
    return RD_BLEND_##T(RD_MASK_WORDS(m), x, y); } \
  RD_INLINE rd_v##T rd_valternate_##T(rd_v##T x, rd_v##T y, rd_u32 odd) { \
    return (rd_r##T)rd_permute_u32((rd_ru32)x, (rd_ru32)y, RD_IOTA_32 * 2 + odd); } \
  RD_INLINE rd_v##T rd_vpick_##T(rd_v##T x, rd_vu32 lanes) { \
    return (rd_r##T)rd_permute_u32((rd_ru32)x, (rd_ru32)x, lanes); } \
  RD_INLINE rd_v##T rd_vpermute_##T(rd_v##T x, rd_u32 scale, rd_u32 start) { \
    return (rd_r##T)rd_permute_u32((rd_ru32)x, (rd_ru32)x, \
                                   (RD_IOTA_32 * scale + start) % RD_LANES); }
#define RD_VLANES_64(T, E) \
  RD_INLINE rd_v##T rd_vsplat_##T(rd_##T x) { \
    const rd_r##T all = (E)RD_ENTER(x) - (rd_r##T){0}; \
    return (rd_v##T){all, all}; } \
  RD_INLINE rd_##T rd_vlane_##T(rd_v##T x, int64_t lane) { \
    return (lane < RD_LANES / 2 ? x.low : x.high)[lane % (RD_LANES / 2)]; } \
  RD_INLINE rd_v##T rd_vselect_##T(rd_vbool m, rd_v##T x, rd_v##T y) { \
    return (rd_v##T){RD_BLEND_##T(RD_MASK_LOW(m), x.low, y.low), \
                     RD_BLEND_##T(RD_MASK_HIGH(m), x.high, y.high)}; } \
  RD_INLINE rd_v##T rd_valternate_##T(rd_v##T x, rd_v##T y, rd_u32 odd) { \
    return (rd_v##T){(rd_r##T)rd_permute_u64((rd_ru64)x.low, (rd_ru64)x.high, RD_IOTA_64 * 2 + odd), \
                     (rd_r##T)rd_permute_u64((rd_ru64)y.low, (rd_ru64)y.high, RD_IOTA_64 * 2 + odd)}; } \
  RD_INLINE rd_v##T rd_vpick_##T(rd_v##T x, rd_vu32 lanes) { \
    const rd_ru64 low = __builtin_convertvector(RD_LOW(lanes), rd_ru64); \
    const rd_ru64 high = __builtin_convertvector(RD_HIGH(lanes), rd_ru64); \
    return (rd_v##T){(rd_r##T)rd_permute_u64((rd_ru64)x.low, (rd_ru64)x.high, low), \
                     (rd_r##T)rd_permute_u64((rd_ru64)x.low, (rd_ru64)x.high, high)}; } \
  RD_INLINE rd_v##T rd_vpermute_##T(rd_v##T x, rd_u32 scale, rd_u32 start) { \
    const rd_ru64 low = RD_IOTA_64 * scale + start, high = low + scale * (RD_LANES / 2); \
    return (rd_v##T){(rd_r##T)rd_permute_u64((rd_ru64)x.low, (rd_ru64)x.high, low % RD_LANES), \
                     (rd_r##T)rd_permute_u64((rd_ru64)x.low, (rd_ru64)x.high, high % RD_LANES)}; }
RD_VLANES_32(u32) RD_VLANES_32(f32) RD_VLANES_64(u64, unsigned long long) RD_VLANES_64(f64, rd_f64)

// ---- Arithmetic

#define RD_VCOMMON(T, bits) \
  RD_V2_##bits(add_, T, T, x + y) RD_V2_##bits(sub_, T, T, x - y) RD_V2_##bits(mul_, T, T, x * y) \
  RD_V1_##bits(neg_, T, T, -x) \
  RD_VTEST_##bits(eq_, T, ==, 0, 0) RD_VTEST_##bits(ne_, T, !=, 4, 4)
#define RD_VORDER(T, bits) RD_VTEST_##bits(lt_, T, <, 1, 17) RD_VTEST_##bits(le_, T, <=, 2, 18)
#define RD_VINTEGER(T, U, bits) \
  RD_VORDER(T, bits) \
  RD_V2_##bits(shr_, T, U, RD_SHIFT(x, >>, y, bits)) \
  RD_V2_##bits(min_, T, U, RD_EXTREME_##T(min, x, y)) \
  RD_V2_##bits(max_, T, U, RD_EXTREME_##T(max, x, y))
// Operations that ignore the sign are defined for the unsigned type only.
#define RD_VINTEGERS(I, U, bits) \
  RD_VCOMMON(U, bits) RD_VINTEGER(I, U, bits) RD_VINTEGER(U, U, bits) \
  RD_V2_##bits(and_, U, U, x & y) RD_V2_##bits(or_, U, U, x | y) RD_V2_##bits(xor_, U, U, x ^ y) \
  RD_V1_##bits(not_, U, U, ~x) RD_V2_##bits(shl_, U, U, RD_SHIFT(x, <<, y, bits)) \
  RD_V1_##bits(abs_, I, U, (rd_r##U)(x ^ x >> (bits - 1)) - (rd_r##U)(x >> (bits - 1))) \
  RD_INLINE rd_v##U rd_vpopc_##U(rd_v##U x) { \
    const rd_##U ones = (rd_##U)-1; \
    RD_UNROLL for (int width = 1; width < 8; width *= 2) { \
      const rd_v##U fields = rd_vsplat_##U(ones / ((1u << width) + 1)); \
      x = rd_vadd_##U(rd_vand_##U(x, fields), \
                      rd_vand_##U(rd_vshr_##U(x, rd_vsplat_##U((rd_##U)width)), fields)); } \
    return rd_vshr_##U(rd_vmul_##U(x, rd_vsplat_##U(ones / 255)), rd_vsplat_##U(bits - 8)); }
RD_VINTEGERS(i32, u32, 32)
RD_VINTEGERS(i64, u64, 64)

RD_INLINE rd_vu32 rd_vmul_hi_u32(rd_vu32 x, rd_vu32 y) {
  const rd_ru64 even = rd_multiply_words((rd_ru64)x, (rd_ru64)y);
  const rd_ru64 odd = rd_multiply_words((rd_ru64)x >> 32, (rd_ru64)y >> 32);
  return (rd_ru32)(even >> 32 | (odd & 0xFFFFFFFF00000000));
}

// Lane i is first + i * stride.
RD_INLINE rd_vu32 rd_vlinear_u32(rd_u32 first, rd_i64 stride) {
  return RD_IOTA_32 * RD_ENTER((rd_u32)stride) + RD_ENTER(first);
}
RD_INLINE rd_vu64 rd_vlinear_u64(rd_u64 first, rd_u64 stride) {
  const rd_ru64 low = RD_IOTA_64 * RD_ENTER(stride) + RD_ENTER(first);
  return (rd_vu64){low, low + stride * (RD_LANES / 2)};
}

#define RD_SIGN(bits) ((rd_u##bits)1 << (bits - 1))
#define RD_VFLOAT(T, U, bits) \
  RD_VCOMMON(T, bits) RD_VORDER(T, bits) \
  RD_V2_##bits(div_, T, T, x / y) \
  RD_V1_##bits(abs_, T, T, (rd_r##U)x & ~RD_SIGN(bits)) \
  RD_V2_##bits(copysign_, T, T, ((rd_r##U)x & ~RD_SIGN(bits)) | ((rd_r##U)y & RD_SIGN(bits))) \
  RD_V2_##bits(min_, T, T, RD_BLEND_##T(RD_COMPARE_##T(y, y, ==, 0, 0), RD_EXTREME_##T(min, x, y), x)) \
  RD_V2_##bits(max_, T, T, RD_BLEND_##T(RD_COMPARE_##T(y, y, ==, 0, 0), RD_EXTREME_##T(max, x, y), x)) \
  RD_V1_##bits(sqrt_, T, T, RD_SQRT_##T(x)) \
  RD_V1_##bits(round_, T, T, RD_ROUND_##T(x, round, 8)) \
  RD_V1_##bits(floor_, T, T, RD_ROUND_##T(x, floor, 9)) \
  RD_V1_##bits(ceil_, T, T, RD_ROUND_##T(x, ceil, 10)) \
  RD_V1_##bits(trunc_, T, T, RD_ROUND_##T(x, trunc, 11)) \
  RD_INLINE rd_vbool rd_visnan_##T(rd_v##T x) { return rd_vne_##T(x, x); } \
  RD_INLINE rd_vbool rd_visinf_##T(rd_v##T x) { \
    return rd_veq_##T(rd_vabs_##T(x), rd_vsplat_##T(INFINITY)); }
RD_VFLOAT(f32, u32, 32)
RD_VFLOAT(f64, u64, 64)
RD_INLINE rd_vf32 rd_vfma_f32(rd_vf32 x, rd_vf32 y, rd_vf32 z) { return RD_FMA_f32(x, y, z); }
RD_INLINE rd_vf64 rd_vfma_f64(rd_vf64 x, rd_vf64 y, rd_vf64 z) {
  return (rd_vf64){RD_FMA_f64(x.low, y.low, z.low), RD_FMA_f64(x.high, y.high, z.high)};
}

// ---- Conversions, as rd_v<to>_from_<from>

#define RD_VCONVERT(to, from, ...) \
  RD_INLINE rd_v##to rd_v##to##_from_##from(rd_v##from x) { return __VA_ARGS__; }
#define RD_EACH_HALF(T, R, convert, H) \
  (rd_v##T){(R)convert((H)RD_LOW((rd_ru32)x)), (R)convert((H)RD_HIGH((rd_ru32)x))}
#define RD_NARROWED(R, H) (rd_ru32)RD_JOIN((rd_hu32)__builtin_convertvector((R)x.low, H), \
                                           (rd_hu32)__builtin_convertvector((R)x.high, H))
#define RD_BOTH(T, R, from, to) (rd_v##T){(R)__builtin_convertvector((from)x.low, to), \
                                          (R)__builtin_convertvector((from)x.high, to)}
RD_VCONVERT(u8, u32, x & 0xFF)
RD_VCONVERT(u16, u32, x & 0xFFFF)
RD_VCONVERT(i8, u32, (rd_ru32)((rd_ri32)(x << 24) >> 24))
RD_VCONVERT(i16, u32, (rd_ru32)((rd_ri32)(x << 16) >> 16))
RD_VCONVERT(u32, u64, rd_low_words(x.low, x.high))
RD_VCONVERT(u64, u32, RD_EACH_HALF(u64, rd_ru64, rd_widen_u32, rd_hu32))
RD_VCONVERT(u64, i32, RD_EACH_HALF(u64, rd_ru64, rd_widen_i32, rd_hi32))
RD_VCONVERT(f64, f32, RD_EACH_HALF(f64, rd_rf64, rd_widen_f32, rd_hf32))
#ifdef RD_WASM
RD_VCONVERT(f32, f64, (rd_rf32)RD_BOTH_NARROWED(wasm_f32x4_demote_f64x2_zero, x))
#else
RD_VCONVERT(f32, f64, (rd_rf32)RD_NARROWED(rd_rf64, rd_hf32))
#endif
RD_VCONVERT(f32, i32, __builtin_convertvector((rd_ri32)x, rd_rf32))
RD_VCONVERT(f32, u32, __builtin_convertvector(x, rd_rf32))
RD_INLINE rd_vu64 rd_vto_bits_f64(rd_vf64 x) { return (rd_vu64){(rd_ru64)x.low, (rd_ru64)x.high}; }
RD_INLINE rd_vf64 rd_vfrom_bits_f64(rd_vu64 x) { return (rd_vf64){(rd_rf64)x.low, (rd_rf64)x.high}; }
RD_INLINE rd_vu32 rd_vto_bits_f32(rd_vf32 x) { return (rd_ru32)x; }
RD_INLINE rd_vf32 rd_vfrom_bits_f32(rd_vu32 x) { return (rd_rf32)x; }
RD_INLINE rd_vu32 rd_vu32_from_bool(rd_vbool x) {
  return rd_vselect_u32(x, rd_vsplat_u32(1), rd_vsplat_u32(0)); }
RD_INLINE rd_vbool rd_vbool_from_u32(rd_vu32 x) { return rd_vne_u32(x, rd_vsplat_u32(0)); }
RD_INLINE rd_vbool rd_valternate_bool(rd_vbool x, rd_vbool y, rd_u32 odd) {
  return rd_vbool_from_u32(rd_valternate_u32(rd_vu32_from_bool(x), rd_vu32_from_bool(y), odd)); }
RD_INLINE rd_vbool rd_vpermute_bool(rd_vbool x, rd_u32 scale, rd_u32 start) {
  return rd_vbool_from_u32(rd_vpermute_u32(rd_vu32_from_bool(x), scale, start)); }

#ifdef RD_AVX512
RD_VCONVERT(f32, f16, __builtin_ia32_vcvtph2ps512_mask((rd_nshort)__builtin_convertvector(x, rd_nu16),
                                                       (rd_rf32){0}, -1, 4))
RD_VCONVERT(f16, f32, rd_widen_u16((rd_nu16)__builtin_ia32_vcvtps2ph512_mask(x, 0, (rd_nshort){0}, -1)))
#else
// As in scalar.h.
RD_INLINE rd_vf32 rd_vf32_from_f16(rd_vu32 x) {
  const rd_vu32 magnitude = (x & 0x7fff) << 13, finite = (rd_ru32)((rd_rf32)magnitude * 0x1p112f);
  const rd_vbool is_finite = rd_vlt_u32(magnitude, rd_vsplat_u32(0x0f800000));
  return (rd_rf32)(rd_vselect_u32(is_finite, finite, magnitude | 0x7f800000) | (x & 0x8000) << 16);
}
RD_INLINE rd_vu32 rd_vf16_from_f32(rd_vf32 x) {
  const rd_vf32 magnitude = rd_vabs_f32(x);
  const rd_vu32 exponent = rd_vmax_i32((rd_ru32)magnitude >> 23, rd_vsplat_u32(127 - 14));
  const rd_vu32 significand = (rd_ru32)(magnitude + (rd_rf32)((exponent + 13) << 23)) & 0xfff;
  const rd_vu32 beyond = rd_vselect_u32(rd_visnan_f32(x), rd_vsplat_u32(0x7e00), rd_vsplat_u32(0x7c00));
  return ((rd_ru32)x >> 16 & 0x8000) | rd_vselect_u32(rd_vlt_f32(magnitude, rd_vsplat_f32(65520)),
                                                      ((exponent - 113) << 10) + significand, beyond);
}
#endif

// The integers from -2^50 below 2^50 are *modest*. Adding 1.5 * 2^52 to one as a double leaves the
// integer in the low bits, which converts either way without an instruction for it.
#define RD_SHIFT_BITS rd_vsplat_u64(0x4338000000000000)
RD_INLINE rd_vf64 rd_modest_to_f64(rd_vu64 x) {
  return rd_vsub_f64(rd_vfrom_bits_f64(rd_vadd_u64(x, RD_SHIFT_BITS)), rd_vsplat_f64(0x1.8p52)); }
// `x` is a whole number.
RD_INLINE rd_vu64 rd_modest_from_f64(rd_vf64 x) {
  return rd_vsub_u64(rd_vto_bits_f64(rd_vadd_f64(x, rd_vsplat_f64(0x1.8p52))), RD_SHIFT_BITS); }
// Whether every lane is from `least` below `least + 2^bits`.
RD_INLINE bool rd_all_within(rd_vu64 x, rd_i64 least, int bits) {
  const rd_ru64 beyond = ((x.low - (rd_u64)least) | (x.high - (rd_u64)least)) >> bits;
  return rd_all(rd_veq_u32((rd_ru32)beyond, rd_vsplat_u32(0))); }
RD_INLINE bool rd_are_modest_i64(rd_vu64 x) { return rd_all_within(x, -(1ll << 50), 51); }
RD_INLINE bool rd_are_modest_u64(rd_vu64 x) { return rd_all_within(x, 0, 50); }

RD_VCONVERT(f64, i32, RD_EACH_HALF(f64, rd_rf64, rd_double_i32, rd_hi32))
#ifdef RD_AVX512
RD_VCONVERT(f64, u64, RD_BOTH(f64, rd_rf64, rd_ru64, rd_rf64))
RD_VCONVERT(f32, u64, (rd_rf32)RD_NARROWED(rd_ru64, rd_hf32))
RD_VCONVERT(f64, i64, RD_BOTH(f64, rd_rf64, rd_ri64, rd_rf64))
RD_VCONVERT(f32, i64, (rd_rf32)RD_NARROWED(rd_ri64, rd_hf32))
RD_VCONVERT(f64, u32, rd_vf64_from_i64(rd_vu64_from_u32(x)))
#else
RD_VCONVERT(f64, u32, rd_modest_to_f64(rd_vu64_from_u32(x)))
// Converts `x - offset`. Each half of x becomes the low bits of a double, and only the last sum rounds.
RD_INLINE rd_rf64 rd_halves_to_f64(rd_ru64 x, rd_f64 offset) {
  const rd_rf64 high = (rd_rf64)(x >> 32 | 0x4530000000000000), low = (rd_rf64)((x & 0xFFFFFFFF) | 0x4330000000000000);
  return high - (0x1p84 + 0x1p52 + offset) + low; }
RD_VCONVERT(f64, u64, (rd_vf64){rd_halves_to_f64(x.low, 0), rd_halves_to_f64(x.high, 0)})
RD_VCONVERT(f64, i64, (rd_vf64){rd_halves_to_f64(x.low ^ RD_SIGN(64), 0x1p63),
                                rd_halves_to_f64(x.high ^ RD_SIGN(64), 0x1p63)})
// A number that is not within 2^51 above `least` has its low bits folded into one. It is then exact
// as a double, so the way to single precision rounds only once, and to the same result.
RD_INLINE rd_ru64 rd_fold_low_bits(rd_ru64 x, rd_i64 least) {
  return RD_BLEND_u64((rd_ri64)((x - (rd_u64)least) >> 51 == 0), x, (x | ((x & 0x7FF) + 0x7FF)) & ~0x7FFull); }
#define RD_TO_SINGLE(T, least) \
  rd_vf32_from_f64(rd_vf64_from_##T((rd_vu64){rd_fold_low_bits(x.low, least), rd_fold_low_bits(x.high, least)}))
RD_VCONVERT(f32, u64, RD_TO_SINGLE(u64, 0))
RD_VCONVERT(f32, i64, rd_all_within(x, INT32_MIN, 32) ? rd_vf32_from_i32(rd_vu32_from_u64(x))
                                                      : RD_TO_SINGLE(i64, -(1ll << 50)))
#endif
// clang-format on
