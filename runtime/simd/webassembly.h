// The parts of registers.h that WebAssembly has instructions for. Left to itself, Clang would go
// lane by lane. The rest is in portable terms.
#pragma once

#include <wasm_simd128.h>

// clang-format off
#define RD_MASK_BITS(m) ((unsigned)wasm_i32x4_bitmask((v128_t)(m)))
#define RD_BLEND_u32(m, x, y) (rd_ru32)wasm_v128_bitselect((v128_t)(x), (v128_t)(y), (v128_t)(m))
#define RD_BLEND_u64(m, x, y) (rd_ru64)RD_BLEND_u32(m, x, y)

// There are only signed comparisons of 64-bit lanes. If Clang knew which bit is flipped, it would
// make the comparison unsigned again.
RD_INLINE rd_ri64 rd_as_signed(rd_ru64 x) {
  rd_u64 sign = 1ull << 63;
  __asm__("" : "+r"(sign));
  return (rd_ri64)(x ^ sign);
}
// Of the comparisons, only == and != give the same when their operands are swapped.
#define RD_IS_ORDERING(op) ((0 op 1) != (1 op 0))
#define RD_COMPARE_u64(x, y, op, i, f) \
  (RD_IS_ORDERING(op) ? (rd_hbool)(rd_as_signed(x) op rd_as_signed(y)) : (rd_hbool)((x) op (y)))

// A shift moves all lanes by one amount. Clang sees that only if the amount is spread over the lanes
// just beside the shift, so the amount is kept from leaving a loop.
RD_INLINE rd_u32 rd_pinned(rd_u32 amount) {
  if (!__builtin_constant_p(amount)) { __asm__ volatile("" : "+r"(amount)); }
  return amount;
}
#define RD_IS_KNOWN(condition) (__builtin_constant_p(condition) && (condition))
#define RD_REPEATS_64(y) RD_IS_KNOWN(y[0] == y[1])
#define RD_REPEATS_32(y) (RD_REPEATS_64(y) && RD_IS_KNOWN(y[0] == y[2]) && RD_IS_KNOWN(y[0] == y[3]))
#define RD_SHIFT(x, op, y, bits) \
  (RD_REPEATS_##bits(y) ? x op rd_pinned(y[0] & (bits - 1)) : x op (y & (bits - 1)))

// Where the comparison fails, as for a NaN, `pmin` and `pmax` give their first operand.
#define RD_EXTREME_i32(which, x, y) wasm_i32x4_##which((v128_t)(x), (v128_t)(y))
#define RD_EXTREME_u32(which, x, y) wasm_u32x4_##which((v128_t)(x), (v128_t)(y))
#define RD_EXTREME_f32(which, x, y) (rd_rf32)wasm_f32x4_p##which((v128_t)(y), (v128_t)(x))
#define RD_EXTREME_f64(which, x, y) (rd_rf64)wasm_f64x2_p##which((v128_t)(y), (v128_t)(x))

#define RD_WASM_sqrt(shape) wasm_##shape##_sqrt
#define RD_WASM_round(shape) wasm_##shape##_nearest
#define RD_WASM_floor(shape) wasm_##shape##_floor
#define RD_WASM_ceil(shape) wasm_##shape##_ceil
#define RD_WASM_trunc(shape) wasm_##shape##_trunc
#define RD_ROUND_f32(x, name, mode) (rd_rf32)RD_WASM_##name(f32x4)((v128_t)(x))
#define RD_ROUND_f64(x, name, mode) (rd_rf64)RD_WASM_##name(f64x2)((v128_t)(x))

// A register whose first bytes are those of `x`.
#define RD_FROM_HALF(x) (v128_t)__builtin_shufflevector(x, x, 0, 1, -1, -1)
#define RD_FROM_BYTES(x) wasm_i32x4_splat(RD_ENTER((rd_i32)(x)))
#define RD_FROM_SHORTS(x) wasm_i64x2_splat(RD_ENTER((rd_i64)(x)))
RD_CONVERT(rd_widen_i32, hi32, ri64, (rd_ri64)wasm_i64x2_extend_low_i32x4(RD_FROM_HALF(x)))
RD_CONVERT(rd_widen_u32, hu32, ru64, (rd_ru64)wasm_u64x2_extend_low_u32x4(RD_FROM_HALF(x)))
RD_CONVERT(rd_widen_f32, hf32, rf64, (rd_rf64)wasm_f64x2_promote_low_f32x4(RD_FROM_HALF(x)))
RD_CONVERT(rd_double_i32, hi32, rf64, (rd_rf64)wasm_f64x2_convert_low_i32x4(RD_FROM_HALF(x)))
RD_CONVERT(rd_widen_u8, nu8, ru32, (rd_ru32)wasm_u32x4_extend_low_u16x8(wasm_u16x8_extend_low_u8x16(RD_FROM_BYTES(x))))
RD_CONVERT(rd_widen_u16, nu16, ru32, (rd_ru32)wasm_u32x4_extend_low_u16x8(RD_FROM_SHORTS(x)))
// Joins the halves that `narrow` gives for two registers. Clang would take a shuffle apart.
#define RD_BOTH_NARROWED(narrow, x) \
  wasm_v128_or(RD_SWIZZLE(narrow((v128_t)(x).low), 0x03020100, 0x07060504, ~0u, ~0u), \
               RD_SWIZZLE(narrow((v128_t)(x).high), ~0u, ~0u, 0x03020100, 0x07060504))
#define RD_SWIZZLE(x, ...) wasm_i8x16_swizzle((v128_t)(x), (v128_t)(rd_ru32){__VA_ARGS__})
RD_CONVERT(rd_narrow_u8, ru32, nu8, (rd_nu8)((rd_ru32)RD_SWIZZLE(x, 0x0C080400))[0])
RD_CONVERT(rd_narrow_u16, ru32, nu16, (rd_nu16)((rd_ru64)RD_SWIZZLE(x, 0x05040100, 0x0D0C0908))[0])

// Moves the lanes whose `bits` are set to the start of a register. The table has the bytes to pick.
RD_INLINE rd_ru32 rd_compress_register(rd_ru32 x, unsigned bits) {
  enum { A = 0x03020100, B = 0x07060504, C = 0x0B0A0908, D = 0x0F0E0D0C };
  static const rd_ru32 picks[16] = {{0}, {A},    {B},    {A, B},    {C},    {A, C},    {B, C},    {A, B, C},
                                    {D}, {A, D}, {B, D}, {A, B, D}, {C, D}, {A, C, D}, {B, C, D}, {A, B, C, D}};
  return (rd_ru32)wasm_i8x16_swizzle((v128_t)x, (v128_t)picks[bits]);
}
#define RD_COMPRESS_u32(x, bits) rd_compress_register((rd_ru32)(x), bits)
// Each of the two bits is doubled, since its lane has two words: 01 gives 0011, and 10 gives 1100.
#define RD_COMPRESS_u64(x, bits) (rd_ru64)rd_compress_register((rd_ru32)(x), ((bits) + ((bits) & 2)) * 3)
// clang-format on
