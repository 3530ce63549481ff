// Loads and stores, for all lanes, of elements that are two to four apart, such as one field of
// short rows, and stores of such rows as a whole. Every stride, length and size is a constant, so
// the loops unroll, and the masks and the lanes to pick become constants too.
#pragma once

#include "runtime/simd/memory.h"

// clang-format off
// ---- One field

// The span from the first element to the last is covered by `stride` vectors, of which the last
// overlaps the one before.
RD_INLINE rd_u32 rd_part_start(int part, int stride) {
  return (rd_u32)rd_min_i32(part * RD_LANES, (RD_LANES - 1) * stride + 1 - RD_LANES);
}
#define RD_LOAD_PARTS(T, S) \
  RD_INLINE rd_v##T rd_load_parts_##T(const void* p, int stride) { \
    rd_v##T x = rd_vsplat_##S(0); \
    RD_UNROLL for (int part = 0; part < stride; part++) { \
      const rd_u32 start = rd_part_start(part, stride); \
      const rd_v##T picked = rd_vpermute_##S(rd_vload_##T((const rd_##T*)p + start), (rd_u32)stride, 0 - start); \
      x = part == 0 ? picked : rd_vselect_##S(rd_first_lanes(((int)start + stride - 1) / stride), x, picked); } \
    return x; }
RD_LOAD_PARTS(u8, u32) RD_LOAD_PARTS(u16, u32) RD_LOAD_PARTS(u32, u32) RD_LOAD_PARTS(f32, f32)
RD_LOAD_PARTS(u64, u64) RD_LOAD_PARTS(f64, f64)
#define rd_vload_spaced_u32 rd_load_parts_u32
#define rd_vload_spaced_f32 rd_load_parts_f32
#define rd_vload_spaced_u64 rd_load_parts_u64
#define rd_vload_spaced_f64 rd_load_parts_f64

// Narrow elements that are a word apart are in their lanes already. The second half is loaded so
// that its elements end their words, since nothing after the last may be read.
RD_INLINE rd_vu32 rd_load_word_fields(const void* p, int size) {
  const int rest = 4 - size;
  rd_hu32 low, high;
  RD_COPY(&low, p);
  RD_COPY(&high, (const char*)p + sizeof low - rest);
  return RD_JOIN(low << 8 * rest, high) >> 8 * rest;
}
RD_INLINE rd_vu32 rd_vload_spaced_u8(const void* p, int stride) {
  return stride == 4 ? rd_load_word_fields(p, 1) : rd_load_parts_u8(p, stride); }
RD_INLINE rd_vu32 rd_vload_spaced_u16(const void* p, int stride) {
  return stride == 2 ? rd_load_word_fields(p, 2) : rd_load_parts_u16(p, stride); }

// The elements in between may be another thread's, so they cannot be stored again. Without AVX-512,
// masked stores are slower on many processors than storing each lane.
#ifdef RD_AVX512
#define RD_STORE_SPACED(T, S) \
  RD_INLINE void rd_vstore_spaced_##T(void* p, int stride, rd_v##T x) { \
    RD_UNROLL for (int part = 0; part < stride; part++) { \
      const rd_vu32 places = RD_IOTA_32 + rd_part_start(part, stride); \
      rd_store_some_##T((rd_##T*)p + rd_part_start(part, stride), rd_vpick_##S(x, places / (rd_u32)stride), \
                        rd_veq_u32(places % (rd_u32)stride, rd_vsplat_u32(0))); } }
#else
#define RD_STORE_SPACED(T, S) \
  RD_INLINE void rd_vstore_spaced_##T(void* p, int stride, rd_v##T x) { \
    RD_UNROLL RD_EACH(RD_LANES) { \
      const rd_##T one = (rd_##T)rd_vlane_##S(x, lane); \
      __builtin_memcpy((rd_##T*)p + lane * stride, &one, sizeof one); } }
#endif
RD_STORE_SPACED(u8, u32) RD_STORE_SPACED(u16, u32) RD_STORE_SPACED(u32, u32) RD_STORE_SPACED(f32, f32)
RD_STORE_SPACED(u64, u64) RD_STORE_SPACED(f64, f64)

// ---- Whole rows. These take a register for each of `length` columns, and leave the rows in them.

// rd_zip alternates the lanes of the first or the second halves of x and y. With three columns,
// each lane of a column has its own place in a register, so a column is shuffled once, and the rest
// is blending. There, multiplying by 11 divides by 3, modulo the number of lanes.
#define RD_WEAVE(R, iota, count) \
  RD_INLINE rd_r##R rd_zip_##R(rd_r##R x, rd_r##R y, rd_u32 half) { \
    return rd_permute_##R(x, y, iota / 2 + iota % 2 * (count) + half * (count) / 2); } \
  RD_INLINE void rd_weave_three_##R(rd_r##R x[3]) { \
    rd_r##R placed[3]; \
    RD_UNROLL for (rd_u32 column = 0; column < 3; column++) { \
      placed[column] = rd_permute_##R(x[column], x[column], (iota - column) * 11 % (count)); } \
    RD_UNROLL for (rd_u32 part = 0; part < 3; part++) { \
      const rd_r##R columns = (iota + part * (count)) % 3; \
      x[part] = rd_permute_##R(rd_permute_##R(placed[0], placed[1], iota + columns % 2 * (count)), \
                               placed[2], iota + columns / 2 * (count)); } } \
  RD_INLINE void rd_weave_##R(rd_r##R x[4], int length) { \
    if (length == 3) { rd_weave_three_##R(x); return; } \
    RD_UNROLL for (int woven = 1; woven < length; woven *= 2) { \
      rd_r##R next[4]; \
      RD_UNROLL for (int part = 0; part < length; part++) { \
        next[part] = rd_zip_##R(x[part / 2], x[part / 2 + length / 2], (rd_u32)part % 2); } \
      RD_UNROLL for (int part = 0; part < length; part++) { x[part] = next[part]; } } }
RD_WEAVE(u32, RD_IOTA_32, RD_LANES)
RD_WEAVE(u64, RD_IOTA_64, RD_LANES / 2)

#define RD_STORE_ROWS(T) \
  RD_INLINE void rd_store_rows_##T(rd_##T* to, const rd_##T* from, int length) { \
    rd_ru32 x[4] = {{0}}; \
    RD_UNROLL for (int column = 0; column < length; column++) { x[column] = rd_vload_##T(from + column * RD_LANES); } \
    if ((size_t)length * sizeof(rd_##T) == 4) { \
      RD_UNROLL for (int column = 1; column < length; column++) { x[0] |= x[column] << 32 / length * column; } \
      rd_vstore_u32(to, x[0]); \
      return; } \
    rd_weave_u32(x, length); \
    RD_UNROLL for (int part = 0; part < length; part++) { rd_vstore_##T(to + part * RD_LANES, x[part]); } }
RD_STORE_ROWS(u8) RD_STORE_ROWS(u16) RD_STORE_ROWS(u32)
RD_INLINE void rd_store_rows_u64(rd_unaligned_u64* to, const rd_unaligned_u64* from, int length) {
  RD_UNROLL for (int half = 0; half < 2; half++) {
    rd_ru64 x[4] = {{0}};
    RD_UNROLL for (int column = 0; column < length; column++) { x[column] = from[2 * column + half]; }
    rd_weave_u64(x, length);
    RD_UNROLL for (int part = 0; part < length; part++) { to[half * length + part] = x[part]; }
  }
}

// Stores an interleaved array as a row for each lane, end to end.
RD_INLINE void rd_lanes_to_short_rows(void* to, const void* from, int64_t length, size_t size) {
  switch (size) {
    case 1: rd_store_rows_u8(to, from, (int)length); break;
    case 2: rd_store_rows_u16(to, from, (int)length); break;
    case 4: rd_store_rows_u32(to, from, (int)length); break;
    default: rd_store_rows_u64(to, from, (int)length);
  }
}
// clang-format on
