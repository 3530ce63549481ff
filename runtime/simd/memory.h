// Loads and stores of vectors. Those that take a mask `m` never touch memory for the lanes that are
// off. The suffix is the element's type in memory, with signed integers named as unsigned. Offsets
// and strides count elements.
#pragma once

#include "runtime/simd/simd.h"

// clang-format off
#define RD_COPY(to, from) __builtin_memcpy(to, from, sizeof *(to))

// ---- Consecutive elements

#define RD_VMEMORY_32(T) \
  RD_INLINE rd_v##T rd_vload_##T(const void* p) { rd_v##T x; RD_COPY(&x, p); return x; } \
  RD_INLINE void rd_vstore_##T(void* p, rd_v##T x) { *(rd_unaligned_##T*)p = x; } \
  RD_INLINE rd_v##T rd_load_some_##T(const void* p, rd_vbool m) { return (rd_r##T)RD_LOAD_u32(p, RD_MASK_WORDS(m)); } \
  RD_INLINE void rd_store_some_##T(void* p, rd_v##T x, rd_vbool m) { RD_STORE_u32(p, (rd_ru32)x, RD_MASK_WORDS(m)); } \
  RD_INLINE void rd_stream_aligned_##T(void* p, rd_v##T x) { RD_STREAM(p, x); }
#define RD_VMEMORY_64(T) \
  RD_INLINE rd_v##T rd_vload_##T(const void* p) { \
    return (rd_v##T){((const rd_unaligned_##T*)p)[0], ((const rd_unaligned_##T*)p)[1]}; } \
  RD_INLINE void rd_vstore_##T(void* p, rd_v##T x) { \
    ((rd_unaligned_##T*)p)[0] = x.low; ((rd_unaligned_##T*)p)[1] = x.high; } \
  RD_INLINE rd_v##T rd_load_some_##T(const void* p, rd_vbool m) { \
    return (rd_v##T){(rd_r##T)RD_LOAD_u64(p, RD_MASK_LOW(m)), \
                     (rd_r##T)RD_LOAD_u64((const rd_u64*)p + RD_LANES / 2, RD_MASK_HIGH(m))}; } \
  RD_INLINE void rd_store_some_##T(void* p, rd_v##T x, rd_vbool m) { \
    RD_STORE_u64(p, (rd_ru64)x.low, RD_MASK_LOW(m)); \
    RD_STORE_u64((rd_u64*)p + RD_LANES / 2, (rd_ru64)x.high, RD_MASK_HIGH(m)); } \
  RD_INLINE void rd_stream_aligned_##T(void* p, rd_v##T x) { \
    RD_STREAM(p, x.low); RD_STREAM((rd_u64*)p + RD_LANES / 2, x.high); }
#define RD_VMEMORY_NARROW(T, narrow) \
  RD_INLINE rd_vu32 rd_vload_##T(const void* p) { rd_n##T x; RD_COPY(&x, p); return rd_widen_##T(x); } \
  RD_INLINE void rd_vstore_##T(void* p, rd_vu32 x) { \
    const rd_n##T elements = narrow; __builtin_memcpy(p, &elements, sizeof elements); } \
  RD_INLINE rd_vu32 rd_load_some_##T(const void* p, rd_vbool m) { \
    return rd_widen_##T(RD_LOAD_##T(p, RD_MASK_WORDS(m))); } \
  RD_INLINE void rd_store_some_##T(void* p, rd_vu32 x, rd_vbool m) { RD_STORE_##T(p, narrow, RD_MASK_WORDS(m)); } \
  RD_INLINE void rd_stream_aligned_##T(void* p, rd_vu32 x) { rd_vstore_##T(p, x); }
#define RD_UNALIGNED(T) typedef rd_r##T rd_unaligned_##T __attribute__((aligned(1), may_alias));
RD_UNALIGNED(u32) RD_UNALIGNED(f32) RD_UNALIGNED(u64) RD_UNALIGNED(f64)
RD_VMEMORY_32(u32) RD_VMEMORY_32(f32) RD_VMEMORY_64(u64) RD_VMEMORY_64(f64)
RD_VMEMORY_NARROW(u8, rd_narrow_u8(x))
RD_VMEMORY_NARROW(u16, rd_narrow_u16(x))

// Whether to use a plain move because all lanes are on. Masked moves cost little with AVX-512, so
// there the test is not worth making.
#ifdef RD_AVX512
#define RD_IS_WHOLE(m) false
#else
#define RD_IS_WHOLE(m) rd_all(m)
#endif

// Loops with `lane` set to the position of each bit that is set, lowest first.
#define RD_EACH_BIT(bits) \
  for (unsigned rest = (bits), lane; rest && (lane = (unsigned)__builtin_ctz(rest), 1); rest &= rest - 1)
#define RD_OUTLINED static __attribute__((noinline, unused))

// ---- Masked, gathered and scattered elements

// With four lanes, a call would cost more than it holds, and so would a search for consecutive ones.
#ifdef RD_WASM
#define RD_SPARSE RD_INLINE
#define RD_EACH_ACTIVE(bits) RD_UNROLL RD_EACH(RD_LANES) if ((bits) >> lane & 1)
#else
#define RD_SPARSE RD_OUTLINED
#define RD_EACH_ACTIVE RD_EACH_BIT
#endif

// The elements go straight into a register. Loading one that was stored in pieces would stall.
#define RD_PICK(T, ...) \
  typedef rd_##T rd_aliased_##T __attribute__((may_alias)); \
  RD_SPARSE rd_v##T rd_pick_##T(const rd_aliased_##T* p, rd_ri64 low, rd_ri64 high) { \
    return (rd_v##T){__VA_ARGS__}; }
#define RD_PICK_32(T) RD_PICK(T, RD_PICK_HALF(p, low), RD_PICK_HALF(p, high))
#define RD_PICK_64(T) RD_PICK(T, {RD_PICK_HALF(p, low)}, {RD_PICK_HALF(p, high)})
RD_PICK_32(u8) RD_PICK_32(u16) RD_PICK_32(u32) RD_PICK_32(f32) RD_PICK_64(u64) RD_PICK_64(f64)

#define RD_VACCESS(T) \
  RD_INLINE rd_v##T rd_vload_masked_##T(const void* p, rd_vbool m) { \
    return RD_IS_WHOLE(m) ? rd_vload_##T(p) : rd_load_some_##T(p, m); } \
  RD_INLINE void rd_vstore_masked_##T(void* p, rd_v##T x, rd_vbool m) { \
    if (RD_IS_WHOLE(m)) { rd_vstore_##T(p, x); } else { rd_store_some_##T(p, x, m); } } \
  /* Goes around the cache if `streams` and the address allows it. */ \
  RD_INLINE void rd_vstream_##T(void* p, rd_v##T x, bool streams) { \
    if (streams && (uintptr_t)p % sizeof(rd_ru32) == 0) { rd_stream_aligned_##T(p, x); } \
    else { rd_vstore_##T(p, x); } } \
  /* A lane that is off reads the element of one that is on. */ \
  RD_INLINE rd_v##T rd_gather_lanes_##T(const void* p, rd_vu64 offsets, rd_vbool m) { \
    if (!rd_all(m)) { \
      offsets = rd_vselect_u64(m, offsets, rd_vsplat_u64(rd_vlane_u64(offsets, __builtin_ctz(rd_bits(m))))); } \
    return rd_pick_##T(p, (rd_ri64)offsets.low, (rd_ri64)offsets.high); } \
  RD_SPARSE void rd_store_at_##T(void* p, const rd_i64* places, const rd_##T* lanes, \
                                        unsigned active) { \
    if (active == (1u << RD_LANES) - 1) { \
      RD_UNROLL RD_EACH(RD_LANES) { RD_COPY((rd_##T*)p + places[lane], &lanes[lane]); } \
    } else { RD_EACH_ACTIVE(active) { RD_COPY((rd_##T*)p + places[lane], &lanes[lane]); } } } \
  RD_INLINE void rd_scatter_lanes_##T(void* p, rd_vu64 offsets, rd_v##T x, rd_vbool m) { \
    rd_i64 places[RD_LANES]; rd_##T lanes[RD_LANES]; \
    rd_vstore_u64(places, offsets); rd_vstore_##T(lanes, x); \
    rd_store_at_##T(p, places, lanes, rd_bits(m)); }
RD_VACCESS(u8) RD_VACCESS(u16) RD_VACCESS(u32) RD_VACCESS(f32) RD_VACCESS(u64) RD_VACCESS(f64)

#define rd_scatter_u8 rd_scatter_lanes_u8
#define rd_scatter_u16 rd_scatter_lanes_u16
#ifdef RD_AVX512
#define RD_VSPARSE_32(T) \
  RD_INLINE rd_v##T rd_gather_##T(const void* p, rd_vu64 offsets, rd_vbool m) { \
    return (rd_r##T)RD_JOIN(RD_GATHER_u32(p, offsets.low, RD_MASK_LOW(m)), \
                            RD_GATHER_u32(p, offsets.high, RD_MASK_HIGH(m))); } \
  RD_INLINE void rd_scatter_##T(void* p, rd_vu64 offsets, rd_v##T x, rd_vbool m) { \
    RD_SCATTER_u32(p, offsets.low, RD_LOW((rd_ru32)x), RD_MASK_LOW(m)); \
    RD_SCATTER_u32(p, offsets.high, RD_HIGH((rd_ru32)x), RD_MASK_HIGH(m)); }
#define RD_VSPARSE_64(T) \
  RD_INLINE rd_v##T rd_gather_##T(const void* p, rd_vu64 offsets, rd_vbool m) { \
    return (rd_v##T){(rd_r##T)RD_GATHER_u64(p, offsets.low, RD_MASK_LOW(m)), \
                     (rd_r##T)RD_GATHER_u64(p, offsets.high, RD_MASK_HIGH(m))}; } \
  RD_INLINE void rd_scatter_##T(void* p, rd_vu64 offsets, rd_v##T x, rd_vbool m) { \
    RD_SCATTER_u64(p, offsets.low, x.low, RD_MASK_LOW(m)); \
    RD_SCATTER_u64(p, offsets.high, x.high, RD_MASK_HIGH(m)); }
#else
#define RD_VSPARSE_32(T) \
  RD_INLINE rd_v##T rd_gather_##T(const void* p, rd_vu64 offsets, rd_vbool m) { \
    return rd_gather_lanes_##T(p, offsets, m); } \
  RD_INLINE void rd_scatter_##T(void* p, rd_vu64 offsets, rd_v##T x, rd_vbool m) { \
    rd_scatter_lanes_##T(p, offsets, x, m); }
#define RD_VSPARSE_64 RD_VSPARSE_32
#endif
RD_VSPARSE_32(u32) RD_VSPARSE_32(f32) RD_VSPARSE_64(u64) RD_VSPARSE_64(f64)
#define rd_gather_u8 rd_gather_lanes_u8
#define rd_gather_u16 rd_gather_lanes_u16

// rd_vcompress stores the active lanes one after another, and anything in the rest of a register.
// RD_COMPRESS moves the lanes whose `bits` are set to the start of a register.
#if defined(RD_AVX2) && defined(__BMI2__)
RD_INLINE rd_ru32 rd_compress_register(rd_ru32 x, unsigned bits) {
  const unsigned lanes = __builtin_ia32_pext_si(0x76543210, __builtin_ia32_pdep_si(bits, 0x11111111) * 15);
  return (rd_ru32)__builtin_ia32_permvarsi256((rd_ri32)x, (rd_ri32)(rd_vsplat_u32(lanes) >> RD_IOTA_32 * 4));
}
#define RD_COMPRESS_u32(x, bits) rd_compress_register((rd_ru32)(x), bits)
#define RD_COMPRESS_u64(x, bits) \
  (rd_ru64)rd_compress_register((rd_ru32)(x), __builtin_ia32_pdep_si(bits, 0x55) * 3)
#elif !defined(RD_AVX512) && !defined(RD_WASM)
#define RD_COMPRESS_LANES(T, count) \
  RD_INLINE rd_r##T rd_compress_##T(rd_r##T x, unsigned bits) { \
    rd_r##T kept = x; unsigned next = 0; \
    RD_EACH(count) { kept[next] = x[lane]; next += bits >> lane & 1; } \
    return kept; }
RD_COMPRESS_LANES(u32, RD_LANES) RD_COMPRESS_LANES(u64, RD_LANES / 2)
#define RD_COMPRESS_u32(x, bits) rd_compress_u32((rd_ru32)(x), bits)
#define RD_COMPRESS_u64(x, bits) rd_compress_u64((rd_ru64)(x), bits)
#endif
#define RD_VCOMPRESS_32(T) \
  RD_INLINE void rd_vcompress_##T(void* p, rd_v##T x, rd_vbool m) { \
    rd_vstore_##T(p, (rd_v##T)RD_COMPRESS_u32(x, rd_bits(m))); }
#define RD_VCOMPRESS_64(T) \
  RD_INLINE void rd_vcompress_##T(void* p, rd_v##T x, rd_vbool m) { \
    const unsigned low = rd_bits(m) % (1u << RD_LANES / 2), high = rd_bits(m) >> RD_LANES / 2; \
    *(rd_unaligned_u64*)p = RD_COMPRESS_u64(x.low, low); \
    *(rd_unaligned_u64*)((rd_u64*)p + __builtin_popcount(low)) = RD_COMPRESS_u64(x.high, high); }
RD_VCOMPRESS_32(u8) RD_VCOMPRESS_32(u16) RD_VCOMPRESS_32(u32) RD_VCOMPRESS_32(f32)
RD_VCOMPRESS_64(u64) RD_VCOMPRESS_64(f64)

// Elements up to four apart, or bytes up to eight, by a stride that is known only when the program
// runs. AVX-512 loads exactly the span that they cover, and shuffles it.
#ifdef RD_AVX512
RD_VECTOR(rd_rchar, char, 64);
RD_INLINE bool rd_is_close(int64_t stride, size_t size, rd_vbool m) {
  return (uint64_t)stride - 1 < (size == 1 ? 8u : 4u) && rd_all(m); }
// Loads the 64 bytes numbered `part` of a span of `bytes`, with zeros beyond its end.
RD_INLINE rd_ru32 rd_load_span(const void* p, int bytes, int part) {
  const int left = rd_min_i32(rd_max_i32(bytes - 64 * part, 0), 64);
  return (rd_ru32)__builtin_ia32_loaddquqi512_mask((const char*)((uintptr_t)p + 64u * (unsigned)part), (rd_rchar){0},
                                                   left == 64 ? ~0ull : (1ull << left) - 1);
}
// Loads an element of `size` bytes, at most 4, from each of sixteen offsets in bytes. `last` is the
// greatest offset.
RD_INLINE rd_ru32 rd_load_offsets(const void* p, rd_ru32 offsets, int last, int size) {
  rd_ru32 words = rd_permute_u32(rd_load_span(p, last + size, 0), rd_load_span(p, last + size, 1), offsets / 4);
  if (size == 4) {
    words = rd_vselect_u32(rd_vlt_u32(offsets, rd_vsplat_u32(128)), words, rd_permute_u32(
        rd_load_span(p, last + size, 2), rd_load_span(p, last + size, 3), offsets / 4));
  }
  return size == 4 ? words : words >> offsets % 4 * 8 & ((1u << 8 * size) - 1);
}
#define RD_LOAD_CLOSE(T, p, stride) \
  (rd_v##T)rd_load_offsets(p, RD_IOTA_32 * (rd_u32)(stride * sizeof(rd_##T)), \
                           (int)((RD_LANES - 1) * stride * sizeof(rd_##T)), sizeof(rd_##T))
#define RD_VSTRIDED(T) \
  RD_INLINE rd_v##T rd_vload_strided_##T(const void* p, int64_t stride, rd_vbool m) { \
    return rd_is_close(stride, sizeof(rd_##T), m) ? RD_LOAD_CLOSE(T, p, (size_t)stride) \
                                  : rd_gather_##T(p, rd_vlinear_u64(0, (rd_u64)stride), m); }
#else
#define RD_VSTRIDED RD_VSTRIDED_BY_GATHER
#endif
#define RD_VSTRIDED_BY_GATHER(T) \
  RD_INLINE rd_v##T rd_vload_strided_##T(const void* p, int64_t stride, rd_vbool m) { \
    return rd_gather_##T(p, rd_vlinear_u64(0, (rd_u64)stride), m); }
RD_VSTRIDED(u8) RD_VSTRIDED(u16) RD_VSTRIDED(u32) RD_VSTRIDED(f32)
RD_VSTRIDED_BY_GATHER(u64) RD_VSTRIDED_BY_GATHER(f64)

// Whether the active lanes' offsets count up by one from lane 0. Offsets that Raido could not prove
// consecutive often are, which is cheap to notice. Some lane must be active.
RD_INLINE bool rd_are_consecutive(rd_vu64 offsets, rd_vbool m) {
  const rd_vu64 expected = rd_vlinear_u64(offsets.low[0], 1);
#ifdef RD_AVX2
  // Making a mask of the differences would take more than testing their bits.
  const rd_ri64 bits = ((rd_ri64)(offsets.low ^ expected.low) & m.low) |
                       ((rd_ri64)(offsets.high ^ expected.high) & m.high);
  return __builtin_ia32_ptestz256(bits, bits);
#elif defined(RD_WASM)
  return false;
#else
  return !rd_any(rd_vand_bool(m, rd_vne_u64(offsets, expected)));
#endif
}
#define RD_VGATHER(T, S) \
  RD_INLINE rd_v##T rd_vgather_##T(const void* p, rd_vu64 offsets, rd_vbool m) { \
    return rd_are_consecutive(offsets, m) \
        ? rd_vload_masked_##T((const rd_##T*)p + (rd_i64)offsets.low[0], m) \
        : rd_gather_##T(p, offsets, m); } \
  RD_INLINE void rd_vscatter_##T(void* p, rd_vu64 offsets, rd_v##T x, rd_vbool m) { \
    if (rd_are_consecutive(offsets, m)) { rd_vstore_masked_##T((rd_##T*)p + (rd_i64)offsets.low[0], x, m); } \
    else { rd_scatter_##T(p, offsets, x, m); } } \
  RD_INLINE rd_v##T rd_vload_reversed_##T(const void* p, rd_vbool m) { \
    return rd_vpermute_##S(rd_vload_masked_##T((const rd_##T*)p - (RD_LANES - 1), \
                                               rd_vpermute_bool(m, -1u, -1u)), -1u, -1u); } \
  RD_INLINE void rd_vstore_strided_##T(void* p, int64_t stride, rd_v##T x, rd_vbool m) { \
    rd_scatter_##T(p, rd_vlinear_u64(0, (rd_u64)stride), x, m); }
RD_VGATHER(u8, u32) RD_VGATHER(u16, u32) RD_VGATHER(u32, u32) RD_VGATHER(f32, f32)
RD_VGATHER(u64, u64) RD_VGATHER(f64, f64)
    
// ---- Rows of `length` elements of `size` bytes, one for each lane that is on and `stride` apart.
// In the interleaved array, a row's elements are `step` apart.

RD_API void rd_transpose_rows(void* to, const void* from, int64_t stride, int64_t step, int64_t length,
                              size_t size, unsigned active, bool inwards);
RD_INLINE void rd_rows_to_lanes(void* to, const void* from, int64_t stride, int64_t step, int64_t length,
                                size_t size, rd_vbool m) {
  rd_transpose_rows(to, from, stride, step, length, size, rd_bits(m), true); }
RD_INLINE void rd_lanes_to_rows(void* to, const void* from, int64_t stride, int64_t step, int64_t length,
                                size_t size, rd_vbool m) {
  rd_transpose_rows(to, from, stride, step, length, size, rd_bits(m), false); }
// clang-format on
