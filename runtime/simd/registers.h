// One vector register, and the few operations on it that C's vector extensions lack. There are
// four versions: AVX-512, AVX2, WebAssembly, and 16 bytes in portable terms, which covers SSE and
// NEON. They use built-in functions, since parsing <immintrin.h> takes longer than compiling most
// programs.
#pragma once

#include "runtime/core/core.h"

// clang-format off
// RD_PICK_HALF lists the elements of `p` at each offset in the register `at`.
#if defined(__AVX512F__) && defined(__AVX512BW__) && defined(__AVX512DQ__) && \
    defined(__AVX512VL__) && !defined(__clang__)
#define RD_AVX512
#define RD_LANES 16
#define RD_LOW_LANES 0, 1, 2, 3, 4, 5, 6, 7
#define RD_HIGH_LANES 8, 9, 10, 11, 12, 13, 14, 15
#define RD_PICK_HALF(p, at) p[at[0]], p[at[1]], p[at[2]], p[at[3]], p[at[4]], p[at[5]], p[at[6]], p[at[7]]
#elif defined(__AVX2__) && defined(__FMA__)
#define RD_AVX2
#define RD_LANES 8
#define RD_LOW_LANES 0, 1, 2, 3
#define RD_HIGH_LANES 4, 5, 6, 7
#define RD_PICK_HALF(p, at) p[at[0]], p[at[1]], p[at[2]], p[at[3]]
#else
#ifdef __wasm_simd128__
#define RD_WASM
#endif
#define RD_LANES 4
#define RD_LOW_LANES 0, 1
#define RD_HIGH_LANES 2, 3
#define RD_PICK_HALF(p, at) RD_ENTER(p[at[0]]), RD_ENTER(p[at[1]])
#endif

#define RD_UNROLL _Pragma("GCC unroll 16")
#define RD_ALIGNED __attribute__((aligned(4 * RD_LANES)))
#define RD_EACH(count) for (int lane = 0; lane < (count); lane++)
#define RD_VECTOR(name, element, bytes) typedef element name __attribute__((vector_size(bytes)))

// rd_r<type> is a whole register. rd_h<type> is half of one, and so has as many 32-bit lanes as a
// register has 64-bit ones.
RD_VECTOR(rd_ru32, rd_u32, 4 * RD_LANES); RD_VECTOR(rd_hu32, rd_u32, 2 * RD_LANES);
RD_VECTOR(rd_ri32, rd_i32, 4 * RD_LANES); RD_VECTOR(rd_hi32, rd_i32, 2 * RD_LANES);
RD_VECTOR(rd_rf32, rd_f32, 4 * RD_LANES); RD_VECTOR(rd_hf32, rd_f32, 2 * RD_LANES);
RD_VECTOR(rd_ru64, unsigned long long, 4 * RD_LANES);
RD_VECTOR(rd_ri64, long long, 4 * RD_LANES);
RD_VECTOR(rd_rf64, rd_f64, 4 * RD_LANES);
// rd_n<type> holds RD_LANES narrow elements, packed as they are in memory.
RD_VECTOR(rd_nu8, rd_u8, RD_LANES); RD_VECTOR(rd_nu16, rd_u16, 2 * RD_LANES);

// GCC 12 crashes on a shuffle that halves a repeated float, so halves are taken in other ways.
#if defined(RD_AVX512)
#define RD_HALF(x, high) \
  ((rd_hu32)__builtin_ia32_extracti32x8_mask((rd_ri32)(x), high, (rd_hi32){0}, 0xFF))
#elif defined(RD_AVX2) && !defined(__clang__)
#define RD_HALF(x, high) ((rd_hu32)__builtin_ia32_extract128i256((rd_ri64)(x), high))
#elif defined(RD_AVX2)
#define RD_HALF(x, high) ((rd_hu32){(x)[4 * high], (x)[4 * high + 1], (x)[4 * high + 2], (x)[4 * high + 3]})
#else
#define RD_HALF(x, high) ((rd_hu32){(x)[2 * high], (x)[2 * high + 1]})
#endif
#define RD_LOW(x) RD_HALF(x, 0)
#define RD_HIGH(x) RD_HALF(x, 1)

#if defined(__clang__) || __GNUC__ >= 12
#define RD_JOIN(x, y) __builtin_shufflevector(x, y, RD_LOW_LANES, RD_HIGH_LANES)
#else
typedef union { rd_ru32 whole; rd_hu32 halves[2]; } rd_halves;
#define RD_JOIN(x, y) (((rd_halves){.halves = {x, y}}).whole)
#endif

// Every scalar that enters a vector goes through this. For WebAssembly, older releases of Clang join
// a load with the filling of the vector, and may then move it past a store to the same place.
#if defined(RD_WASM) && __clang_major__ < 17
#define RD_ENTER(scalar) __extension__({ \
  __typeof__(+(scalar)) entering = (scalar); \
  if (!__builtin_constant_p(entering)) { __asm__("" : "+r"(entering)); } \
  entering; })
#else
#define RD_ENTER(scalar) (scalar)
#endif

// Lane i of the result is lane indices[i] of x and y laid end to end.
#ifdef RD_WASM
// Unless the indices are constants, Clang would pick the lanes from memory. A swizzle picks bytes, and
// gives 0 for an index from 16 on.
RD_VECTOR(rd_ri8, signed char, 16);
RD_INLINE rd_ru32 rd_swizzle_u32(rd_ru32 x, rd_ru32 y, rd_ru32 indices) {
  const rd_ru32 bytes = indices % 8 * 0x04040404 + 0x03020100;
  return (rd_ru32)(__builtin_wasm_swizzle_i8x16((rd_ri8)x, (rd_ri8)bytes) |
                   __builtin_wasm_swizzle_i8x16((rd_ri8)y, (rd_ri8)bytes ^ 16));
}
RD_INLINE rd_ru64 rd_swizzle_u64(rd_ru64 x, rd_ru64 y, rd_ru64 indices) {
  const rd_ru32 twice = __builtin_shufflevector((rd_ru32)indices, (rd_ru32)indices, 0, 0, 2, 2);
  return (rd_ru64)rd_swizzle_u32((rd_ru32)x, (rd_ru32)y, twice * 2 + (rd_ru32){0, 1, 0, 1});
}
#define RD_PERMUTE_BY_VARIABLE(T) \
  if (!__builtin_constant_p(indices[0]) || !__builtin_constant_p(indices[1])) { return rd_swizzle_##T(x, y, indices); }
#else
#define RD_PERMUTE_BY_VARIABLE(T)
#endif
#ifdef __clang__
#define RD_PERMUTE(T, count) \
  RD_INLINE rd_r##T rd_permute_##T(rd_r##T x, rd_r##T y, rd_r##T indices) { \
    RD_PERMUTE_BY_VARIABLE(T) \
    rd_r##T result = x; \
    RD_UNROLL RD_EACH(count) { \
      result[lane] = (indices[lane] & (count) ? y : x)[indices[lane] % (count)]; } \
    return result; }
#else
#define RD_PERMUTE(T, count) \
  RD_INLINE rd_r##T rd_permute_##T(rd_r##T x, rd_r##T y, rd_r##T indices) { \
    return __builtin_shuffle(x, y, indices); }
#endif
RD_PERMUTE(u32, RD_LANES)
RD_PERMUTE(u64, RD_LANES / 2)

#define RD_IOTA_32 ((rd_ru32){RD_LOW_LANES, RD_HIGH_LANES})
#define RD_IOTA_64 ((rd_ru64){RD_LOW_LANES})

// One step of a transposition: x and y trade blocks of `block` lanes. The first result has the even
// blocks of both, and the second the odd ones. No lane moves far, which keeps the shuffles cheap.
#define RD_TRADE(T, iota, count) \
  RD_INLINE rd_r##T rd_trade_##T(rd_r##T x, rd_r##T y, rd_u32 block, bool is_second) { \
    return rd_permute_##T(x, y, (iota & ((count) - 1 - block)) + (iota & block) * ((count) / block) + \
                                    (is_second ? block : 0)); }
RD_TRADE(u32, RD_IOTA_32, RD_LANES)
RD_TRADE(u64, RD_IOTA_64, RD_LANES / 2)

// The low half of each 64-bit lane of x, and then of y.
RD_INLINE rd_ru32 rd_low_words(rd_ru64 x, rd_ru64 y) {
#ifdef RD_AVX2
  const rd_rf32 pairs = __builtin_ia32_shufps256((rd_rf32)x, (rd_rf32)y, 0x88);
  return (rd_ru32)__builtin_ia32_permdi256((rd_ri64)pairs, 0xD8);
#else
  return rd_permute_u32((rd_ru32)x, (rd_ru32)y, RD_IOTA_32 * 2);
#endif
}

// The products of the low halves of the 64-bit lanes.
RD_INLINE rd_ru64 rd_multiply_words(rd_ru64 x, rd_ru64 y) {
#if defined(RD_AVX512)
  return (rd_ru64)__builtin_ia32_pmuludq512_mask((rd_ri32)x, (rd_ri32)y, (rd_ri64){0}, 0xFF);
#elif defined(RD_AVX2) && !defined(__clang__)
  return (rd_ru64)__builtin_ia32_pmuludq256((rd_ri32)x, (rd_ri32)y);
#else
  return (x & 0xFFFFFFFF) * (y & 0xFFFFFFFF);
#endif
}

#ifndef RD_WASM
#define RD_SHIFT(x, op, y, bits) (x op (y & (bits - 1)))
#endif

#define RD_CONVERT(name, from, to, value) RD_INLINE rd_##to name(rd_##from x) { return value; }

#ifdef RD_AVX512

// Masks. rd_vbool has a truth value for each lane, and rd_hbool for each 64-bit lane of a register.
typedef unsigned short rd_vbool;
typedef unsigned char rd_hbool;
RD_VECTOR(rd_nchar, char, 16);
RD_VECTOR(rd_nshort, short, 32);
#define RD_MASK_LOW(m) ((rd_hbool)(m))
#define RD_MASK_HIGH(m) ((rd_hbool)__builtin_ia32_kshiftrihi(m, 8))
#define RD_MASK_JOIN(low, high) __builtin_ia32_kunpckhi(high, low)
#define RD_MASK_BITS(m) ((unsigned)(m))
#define RD_MASK_OF(compared) (compared)
#define RD_MASK_WORDS(m) (m)
#define RD_MASK_LOGIC(x, op, y) ((rd_vbool)((x) op (y)))
#define RD_MASK_SPLAT(truth) ((rd_vbool)(0 - (truth)))
#define RD_MASK_FIRST(count) ((rd_vbool)((1u << (count)) - 1))

// A comparison is passed in three forms: the C operator `op`, which the other versions use, and the
// AVX-512 predicates `i` for integers and `f` for floats.
#define RD_COMPARE_i32(x, y, op, i, f) __builtin_ia32_cmpd512_mask(x, y, i, 0xFFFF)
#define RD_COMPARE_i64(x, y, op, i, f) __builtin_ia32_cmpq512_mask(x, y, i, 0xFF)
#define RD_COMPARE_u32(x, y, op, i, f) \
  __builtin_ia32_ucmpd512_mask((rd_ri32)(x), (rd_ri32)(y), i, 0xFFFF)
#define RD_COMPARE_u64(x, y, op, i, f) \
  __builtin_ia32_ucmpq512_mask((rd_ri64)(x), (rd_ri64)(y), i, 0xFF)
#define RD_COMPARE_f32(x, y, op, i, f) __builtin_ia32_cmpps512_mask(x, y, f, 0xFFFF, 4)
#define RD_COMPARE_f64(x, y, op, i, f) __builtin_ia32_cmppd512_mask(x, y, f, 0xFF, 4)
#define RD_BLEND_u32(m, x, y) \
  (rd_ru32)__builtin_ia32_movdqa32_512_mask((rd_ri32)(x), (rd_ri32)(y), m)
#define RD_BLEND_u64(m, x, y) \
  (rd_ru64)__builtin_ia32_movdqa64_512_mask((rd_ri64)(x), (rd_ri64)(y), m)
#define RD_BLEND_f32(m, x, y) __builtin_ia32_movaps512_mask(x, y, m)
#define RD_BLEND_f64(m, x, y) __builtin_ia32_movapd512_mask(x, y, m)

// `which` is `min` or `max`. If an operand is NaN, the result is `y`.
#define RD_EXTREME_i32(which, x, y) __builtin_ia32_p##which##sd512_mask(x, y, x, 0xFFFF)
#define RD_EXTREME_i64(which, x, y) __builtin_ia32_p##which##sq512_mask(x, y, x, 0xFF)
#define RD_EXTREME_u32(which, x, y) \
  __builtin_ia32_p##which##ud512_mask((rd_ri32)(x), (rd_ri32)(y), (rd_ri32)(x), 0xFFFF)
#define RD_EXTREME_u64(which, x, y) \
  __builtin_ia32_p##which##uq512_mask((rd_ri64)(x), (rd_ri64)(y), (rd_ri64)(x), 0xFF)
#define RD_EXTREME_f32(which, x, y) __builtin_ia32_##which##ps512_mask(x, y, x, -1, 4)
#define RD_EXTREME_f64(which, x, y) __builtin_ia32_##which##pd512_mask(x, y, x, -1, 4)

#define RD_SQRT_f32(x) __builtin_ia32_sqrtps512_mask(x, x, -1, 4)
#define RD_SQRT_f64(x) __builtin_ia32_sqrtpd512_mask(x, x, -1, 4)
#define RD_ROUND_f32(x, name, mode) __builtin_ia32_rndscaleps_mask(x, mode, x, -1, 4)
#define RD_ROUND_f64(x, name, mode) __builtin_ia32_rndscalepd_mask(x, mode, x, -1, 4)
#define RD_FMA_f32(x, y, z) __builtin_ia32_vfmaddps512_mask(x, y, z, -1, 4)
#define RD_FMA_f64(x, y, z) __builtin_ia32_vfmaddpd512_mask(x, y, z, -1, 4)
RD_CONVERT(rd_widen_i32, hi32, ri64, __builtin_ia32_pmovsxdq512_mask(x, (rd_ri64){0}, 0xFF))
RD_CONVERT(rd_widen_u32, hu32, ru64,
           (rd_ru64)__builtin_ia32_pmovzxdq512_mask((rd_hi32)x, (rd_ri64){0}, 0xFF))
RD_CONVERT(rd_widen_f32, hf32, rf64, __builtin_ia32_cvtps2pd512_mask(x, (rd_rf64){0}, -1, 4))
RD_CONVERT(rd_widen_u8, nu8, ru32,
           (rd_ru32)__builtin_ia32_pmovzxbd512_mask((rd_nchar)x, (rd_ri32){0}, 0xFFFF))
RD_CONVERT(rd_widen_u16, nu16, ru32,
           (rd_ru32)__builtin_ia32_pmovzxwd512_mask((rd_nshort)x, (rd_ri32){0}, 0xFFFF))
RD_CONVERT(rd_narrow_u8, ru32, nu8,
           (rd_nu8)__builtin_ia32_pmovdb512_mask((rd_ri32)x, (rd_nchar){0}, 0xFFFF))
RD_CONVERT(rd_narrow_u16, ru32, nu16, __builtin_convertvector(x, rd_nu16))
RD_CONVERT(rd_double_i32, hi32, rf64, __builtin_ia32_cvtdq2pd512_mask(x, (rd_rf64){0}, 0xFF))

#define RD_LOAD_u8(p, m) (rd_nu8)__builtin_ia32_loaddquqi128_mask((const char*)(p), (rd_nchar){0}, m)
#define RD_LOAD_u16(p, m) \
  (rd_nu16)__builtin_ia32_loaddquhi256_mask((const short*)(p), (rd_nshort){0}, m)
#define RD_LOAD_u32(p, m) (rd_ru32)__builtin_ia32_loaddqusi512_mask((const int*)(p), (rd_ri32){0}, m)
#define RD_LOAD_u64(p, m) \
  (rd_ru64)__builtin_ia32_loaddqudi512_mask((const long long*)(p), (rd_ri64){0}, m)
#define RD_STORE_u8(p, x, m) __builtin_ia32_storedquqi128_mask((char*)(p), (rd_nchar)(x), m)
#define RD_STORE_u16(p, x, m) __builtin_ia32_storedquhi256_mask((short*)(p), (rd_nshort)(x), m)
#define RD_STORE_u32(p, x, m) __builtin_ia32_storedqusi512_mask((int*)(p), (rd_ri32)(x), m)
#define RD_STORE_u64(p, x, m) __builtin_ia32_storedqudi512_mask((long long*)(p), (rd_ri64)(x), m)
#define RD_STREAM(p, x) __builtin_ia32_movntdq512((rd_ri64*)(void*)(p), (rd_ri64)(x))
#define RD_GATHER_u32(p, offsets, m) \
  (rd_hu32)__builtin_ia32_gatherdiv16si((rd_hi32){0}, p, (rd_ri64)(offsets), m, 4)
#define RD_GATHER_u64(p, offsets, m) \
  (rd_ru64)__builtin_ia32_gatherdiv8di((rd_ri64){0}, p, (rd_ri64)(offsets), m, 8)
#define RD_SCATTER_u32(p, offsets, x, m) \
  __builtin_ia32_scatterdiv16si(p, m, (rd_ri64)(offsets), (rd_hi32)(x), 4)
#define RD_SCATTER_u64(p, offsets, x, m) \
  __builtin_ia32_scatterdiv8di(p, m, (rd_ri64)(offsets), (rd_ri64)(x), 8)
#define RD_COMPRESS_u32(x, m) (rd_ru32)__builtin_ia32_compresssi512_mask((rd_ri32)(x), (rd_ri32)(x), m)
#define RD_COMPRESS_u64(x, m) (rd_ru64)__builtin_ia32_compressdi512_mask((rd_ri64)(x), (rd_ri64)(x), m)

#else

// Without mask registers, a mask is a vector whose lanes are all ones or all zeros. It is kept for
// both widths of lane, since converting is slow, and the C compiler drops the one that is not used.
typedef rd_ri64 rd_hbool;
typedef struct { rd_ri32 words; rd_hbool low, high; } rd_vbool;
#define RD_MASK_LOW(m) ((m).low)
#define RD_MASK_HIGH(m) ((m).high)
#define RD_MASK_JOIN rd_join_mask
#define RD_MASK_OF rd_widen_mask
#define RD_MASK_WORDS(m) ((m).words)
#define RD_MASK_LOGIC(x, op, y) ((rd_vbool){x.words op y.words, x.low op y.low, x.high op y.high})
#define RD_MASK_SPLAT(truth) \
  ((rd_vbool){(rd_ri32){0} - (truth), (rd_hbool){0} - (truth), (rd_hbool){0} - (truth)})
#define RD_MASK_FIRST(count) rd_widen_mask((rd_ri32)RD_IOTA_32 < (rd_i32)(count))

#define RD_COMPARE_i32(x, y, op, i, f) ((x) op (y))
#define RD_COMPARE_u32 RD_COMPARE_i32
#define RD_COMPARE_f32 RD_COMPARE_i32
#define RD_COMPARE_i64(x, y, op, i, f) ((rd_hbool)((x) op (y)))
#define RD_COMPARE_f64 RD_COMPARE_i64
#ifdef RD_WASM
#include "runtime/simd/webassembly.h"
#else
#define RD_COMPARE_u64 RD_COMPARE_i64
#endif

#define RD_BEATS_min <
#define RD_BEATS_max >
#define RD_EXTREME_i64(which, x, y) RD_BLEND_u64(x RD_BEATS_##which y, x, y)
#define RD_EXTREME_u64(which, x, y) RD_BLEND_u64(RD_COMPARE_u64(x, y, RD_BEATS_##which, 0, 0), x, y)
#if defined(RD_AVX2) && !defined(__clang__)
#define RD_EXTREME_i32(which, x, y) __builtin_ia32_p##which##sd256(x, y)
#define RD_EXTREME_u32(which, x, y) __builtin_ia32_p##which##ud256((rd_ri32)(x), (rd_ri32)(y))
#define RD_EXTREME_f32(which, x, y) __builtin_ia32_##which##ps256(x, y)
#define RD_EXTREME_f64(which, x, y) __builtin_ia32_##which##pd256(x, y)
#elif !defined(RD_WASM)
#define RD_EXTREME_i32(which, x, y) RD_BLEND_u32(x RD_BEATS_##which y, x, y)
#define RD_EXTREME_u32 RD_EXTREME_i32
#define RD_EXTREME_f32(which, x, y) RD_BLEND_f32(x RD_BEATS_##which y, x, y)
#define RD_EXTREME_f64(which, x, y) RD_BLEND_f64(x RD_BEATS_##which y, x, y)
#endif

// GCC converts vectors between sizes in several steps, and bytes one at a time.
#if defined(RD_AVX2) && !defined(__clang__)
RD_VECTOR(rd_hchar, char, 16); RD_VECTOR(rd_hshort, short, 16); RD_VECTOR(rd_hi64, long long, 16);
RD_INLINE rd_hshort rd_pack_words(rd_ru32 x) {
  return __builtin_ia32_packusdw128((rd_hi32)RD_LOW(x), (rd_hi32)RD_HIGH(x));
}
RD_CONVERT(rd_widen_i32, hi32, ri64, __builtin_ia32_pmovsxdq256(x))
RD_CONVERT(rd_widen_u32, hu32, ru64, (rd_ru64)__builtin_ia32_pmovzxdq256((rd_hi32)x))
RD_CONVERT(rd_widen_f32, hf32, rf64, __builtin_ia32_cvtps2pd256(x))
RD_CONVERT(rd_double_i32, hi32, rf64, __builtin_ia32_cvtdq2pd256(x))
RD_CONVERT(rd_widen_u8, nu8, ru32, (rd_ru32)__builtin_ia32_pmovzxbd256((rd_hchar)(rd_hi64){(long long)x}))
RD_CONVERT(rd_widen_u16, nu16, ru32, (rd_ru32)__builtin_ia32_pmovzxwd256((rd_hshort)x))
RD_CONVERT(rd_narrow_u16, ru32, nu16, (rd_nu16)rd_pack_words(x & 0xFFFF))
RD_CONVERT(rd_narrow_u8, ru32, nu8,
           (rd_nu8)((rd_hi64)__builtin_ia32_packuswb128(rd_pack_words(x & 0xFF), (rd_hshort){0}))[0])
#elif !defined(RD_WASM)
#define RD_CONVERT_EACH(name, from, to) RD_CONVERT(name, from, to, __builtin_convertvector(x, rd_##to))
RD_CONVERT_EACH(rd_widen_i32, hi32, ri64)
RD_CONVERT_EACH(rd_widen_u32, hu32, ru64)
RD_CONVERT_EACH(rd_widen_f32, hf32, rf64)
RD_CONVERT_EACH(rd_double_i32, hi32, rf64)
RD_CONVERT_EACH(rd_widen_u8, nu8, ru32)
RD_CONVERT_EACH(rd_widen_u16, nu16, ru32)
RD_CONVERT_EACH(rd_narrow_u16, ru32, nu16)
RD_CONVERT_EACH(rd_narrow_u8, ru32, nu8)
#endif

RD_INLINE rd_vbool rd_join_mask(rd_hbool low, rd_hbool high) {
  return (rd_vbool){(rd_ri32)rd_low_words((rd_ru64)low, (rd_ru64)high), low, high};
}
RD_INLINE rd_vbool rd_widen_mask(rd_ri32 words) {
#ifdef RD_WASM
  return (rd_vbool){words, (rd_hbool)__builtin_shufflevector(words, words, 0, 0, 1, 1),
                    (rd_hbool)__builtin_shufflevector(words, words, 2, 2, 3, 3)};
#else
  return (rd_vbool){words, rd_widen_i32((rd_hi32)RD_LOW((rd_ru32)words)),
                    rd_widen_i32((rd_hi32)RD_HIGH((rd_ru32)words))};
#endif
}

// The address of a lane's element if the lane is `on`, and otherwise `spare`. It takes no branch, since
// masks are often unpredictable.
RD_INLINE void* rd_lane_or_spare(const void* p, size_t offset, bool on, const void* spare) {
  const uintptr_t mask = 0 - (uintptr_t)on;
  return (void*)((((uintptr_t)p + offset) & mask) | ((uintptr_t)spare & ~mask));
}

// Memory is reached through memcpy, since floats travel as unsigned integers.
#define RD_LANE_BY_LANE(T, V, M, count) \
  static inline RD_UNUSED V rd_load_lanes_##T(const void* p, M m) { \
    static const rd_##T zero = 0; rd_##T lanes[count]; V x; \
    RD_EACH(count) { __builtin_memcpy( \
      &lanes[lane], rd_lane_or_spare(p, (size_t)lane * sizeof zero, m[lane], &zero), sizeof zero); \
      lanes[lane] = RD_ENTER(lanes[lane]); } \
    __builtin_memcpy(&x, lanes, sizeof x); \
    return x; } \
  static inline RD_UNUSED void rd_store_lanes_##T(void* p, V x, M m) { \
    rd_##T spare; \
    RD_EACH(count) { const rd_##T one = x[lane]; __builtin_memcpy( \
      rd_lane_or_spare(p, (size_t)lane * sizeof one, m[lane], &spare), &one, sizeof one); } }
RD_LANE_BY_LANE(u8, rd_nu8, rd_ri32, RD_LANES)
RD_LANE_BY_LANE(u16, rd_nu16, rd_ri32, RD_LANES)
#define RD_LOAD_u8 rd_load_lanes_u8
#define RD_LOAD_u16 rd_load_lanes_u16
#define RD_STORE_u8 rd_store_lanes_u8
#define RD_STORE_u16 rd_store_lanes_u16

#ifdef RD_AVX2

#define RD_MASK_BITS(m) ((unsigned)__builtin_ia32_movmskps256((rd_rf32)(m)))
#define RD_BLEND_u32(m, x, y) (rd_ru32)RD_BLEND_f32(m, (rd_rf32)(x), (rd_rf32)(y))
#define RD_BLEND_u64(m, x, y) (rd_ru64)RD_BLEND_f64(m, (rd_rf64)(x), (rd_rf64)(y))
#define RD_BLEND_f32(m, x, y) __builtin_ia32_blendvps256(y, x, (rd_rf32)(m))
#define RD_BLEND_f64(m, x, y) __builtin_ia32_blendvpd256(y, x, (rd_rf64)(m))
#define RD_SQRT_f32(x) __builtin_ia32_sqrtps256(x)
#define RD_SQRT_f64(x) __builtin_ia32_sqrtpd256(x)
#define RD_ROUND_f32(x, name, mode) __builtin_ia32_roundps256(x, mode)
#define RD_ROUND_f64(x, name, mode) __builtin_ia32_roundpd256(x, mode)
#define RD_FMA_f32(x, y, z) __builtin_ia32_vfmaddps256(x, y, z)
#define RD_FMA_f64(x, y, z) __builtin_ia32_vfmaddpd256(x, y, z)
#define RD_LOAD_u32(p, m) (rd_ru32)__builtin_ia32_maskloadd256((const rd_ri32*)(const void*)(p), m)
#define RD_LOAD_u64(p, m) (rd_ru64)__builtin_ia32_maskloadq256((const rd_ri64*)(const void*)(p), m)
#define RD_STORE_u32(p, x, m) __builtin_ia32_maskstored256((rd_ri32*)(void*)(p), m, (rd_ri32)(x))
#define RD_STORE_u64(p, x, m) __builtin_ia32_maskstoreq256((rd_ri64*)(void*)(p), m, (rd_ri64)(x))
#ifdef __clang__
#define RD_STREAM(p, x) __builtin_nontemporal_store((rd_ri64)(x), (rd_ri64*)(void*)(p))
#else
#define RD_STREAM(p, x) __builtin_ia32_movntdq256((rd_ri64*)(void*)(p), (rd_ri64)(x))
#endif

#else

RD_LANE_BY_LANE(u32, rd_ru32, rd_ri32, RD_LANES)
RD_LANE_BY_LANE(u64, rd_ru64, rd_hbool, RD_LANES / 2)
#ifndef RD_WASM
RD_INLINE unsigned rd_mask_bits(rd_ri32 m) {
  m &= (rd_ri32){1, 2, 4, 8};
  return (unsigned)(m[0] | m[1] | m[2] | m[3]);
}
#define RD_MASK_BITS rd_mask_bits
#define RD_BLEND_u32(m, x, y) (((rd_ru32)(m) & (rd_ru32)(x)) | (~(rd_ru32)(m) & (rd_ru32)(y)))
#define RD_BLEND_u64(m, x, y) (((rd_ru64)(m) & (rd_ru64)(x)) | (~(rd_ru64)(m) & (rd_ru64)(y)))
#define RD_ROUND_f32(x, name, mode) (rd_rf32){rd_##name##_f32(x[0]), rd_##name##_f32(x[1]), \
                                              rd_##name##_f32(x[2]), rd_##name##_f32(x[3])}
#define RD_ROUND_f64(x, name, mode) (rd_rf64){rd_##name##_f64(x[0]), rd_##name##_f64(x[1])}
#endif
#define RD_BLEND_f32(m, x, y) (rd_rf32)RD_BLEND_u32(m, x, y)
#define RD_BLEND_f64(m, x, y) (rd_rf64)RD_BLEND_u64(m, x, y)
#define RD_SQRT_f32(x) RD_ROUND_f32(x, sqrt, 0)
#define RD_SQRT_f64(x) RD_ROUND_f64(x, sqrt, 0)
#define RD_FMA_f32(x, y, z) (rd_rf32){fmaf(x[0], y[0], z[0]), fmaf(x[1], y[1], z[1]), \
                                      fmaf(x[2], y[2], z[2]), fmaf(x[3], y[3], z[3])}
#define RD_FMA_f64(x, y, z) (rd_rf64){fma(x[0], y[0], z[0]), fma(x[1], y[1], z[1])}
#define RD_LOAD_u32 rd_load_lanes_u32
#define RD_LOAD_u64 rd_load_lanes_u64
#define RD_STORE_u32 rd_store_lanes_u32
#define RD_STORE_u64 rd_store_lanes_u64
#define RD_STREAM(p, x) __builtin_memcpy(p, &(x), sizeof(x))

#endif
#endif
// clang-format on
