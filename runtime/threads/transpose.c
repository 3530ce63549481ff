// Transpositions on one thread: of a block of a matrix, and of rows into the lanes and back.
#pragma once

#include "runtime/simd/spaced.h"

// Transposes a square of registers by trading blocks between rows, once for each bit of its side.
// clang-format off
#define RD_TURN_SQUARE(R, side) \
  RD_INLINE void rd_turn_square_##R(rd_r##R rows[side]) { \
    rd_r##R next[side]; \
    RD_UNROLL for (int round = 0; round < __builtin_ctz(side); round++) { \
      RD_UNROLL for (int row = 0; row < side; row++) { \
        const int block = side / 2 >> round; \
        next[row] = rd_trade_##R(rows[row & ~block], rows[row | block], (rd_u32)block, row & block); \
      } \
      RD_UNROLL for (int row = 0; row < side; row++) { rows[row] = next[row]; } \
    } \
  }
RD_TURN_SQUARE(u32, RD_LANES)
RD_TURN_SQUARE(u64, RD_LANES / 2)

// Narrow elements are widened to 32 bits on the way.
#define RD_TRANSPOSE(T, R, side, load, store) \
  RD_INLINE void rd_transpose_square_##T(rd_##T* to, int64_t to_stride, const rd_##T* from, \
                                         int64_t from_stride, int64_t height, int64_t width) { \
    rd_r##R rows[side]; \
    RD_UNROLL for (int row = 0; row < side; row++) { \
      rows[row] = row < height ? load(from + row * from_stride, rd_first_lanes(width)) : (rd_r##R){0}; \
    } \
    rd_turn_square_##R(rows); \
    RD_UNROLL for (int row = 0; row < side; row++) { \
      if (row < width) { store(to + row * to_stride, rows[row], rd_first_lanes(height)); } \
    } \
  } \
  /* The last square of each direction overlaps the one before it, if there is one. */ \
  RD_PRIVATE void rd_transpose_squares_##T(rd_##T* to, int64_t to_stride, const rd_##T* from, \
                                           int64_t from_stride, int64_t rows, int64_t columns) { \
    const int64_t height = rd_min_i64(rows, side), width = rd_min_i64(columns, side); \
    for (int64_t next_row = 0; next_row < rows; next_row += side) { \
      for (int64_t next_column = 0; next_column < columns; next_column += side) { \
        const int64_t row = rd_min_i64(next_row, rows - height); \
        const int64_t column = rd_min_i64(next_column, columns - width); \
        rd_##T* const corner = to + column * to_stride + row; \
        if (height == side && width == side) { \
          rd_transpose_square_##T(corner, to_stride, from + row * from_stride + column, from_stride, side, side); \
        } else { \
          rd_transpose_square_##T(corner, to_stride, from + row * from_stride + column, from_stride, height, width); \
        } \
      } \
    } \
  }
RD_INLINE rd_ru64 rd_load_register(const rd_u64* p, rd_vbool m) {
  if (rd_count(m) == RD_LANES / 2) { return *(const rd_unaligned_u64*)p; }
  return RD_LOAD_u64(p, RD_MASK_LOW(m));
}
RD_INLINE void rd_store_register(rd_u64* p, rd_ru64 x, rd_vbool m) {
  if (rd_count(m) == RD_LANES / 2) { *(rd_unaligned_u64*)p = x; } else { RD_STORE_u64(p, x, RD_MASK_LOW(m)); }
}
RD_TRANSPOSE(u32, u32, RD_LANES, rd_vload_masked_u32, rd_vstore_masked_u32)
RD_TRANSPOSE(u64, u64, RD_LANES / 2, rd_load_register, rd_store_register)
#ifdef RD_AVX512
RD_TRANSPOSE(u8, u32, RD_LANES, rd_vload_masked_u8, rd_vstore_masked_u8)
RD_TRANSPOSE(u16, u32, RD_LANES, rd_vload_masked_u16, rd_vstore_masked_u16)
#endif
// clang-format on

RD_INLINE void rd_copy_sized(char* to, int64_t to_step, const char* from, int64_t from_step,
                             int64_t count, size_t size) {
  for (int64_t index = 0; index < count; index++) {
    memcpy(to + index * to_step, from + index * from_step, size);
  }
}

// Copies `count` elements of `size` bytes. The steps between elements are in bytes.
RD_PRIVATE void rd_copy_line(char* to, int64_t to_step, const char* from, int64_t from_step,
                             int64_t count, size_t size) {
  if (to_step == (int64_t)size && from_step == (int64_t)size) {
    memmove(to, from, (size_t)count * size);
    return;
  }
  switch (size) {
    case 1: rd_copy_sized(to, to_step, from, from_step, count, 1); break;
    case 2: rd_copy_sized(to, to_step, from, from_step, count, 2); break;
    case 4: rd_copy_sized(to, to_step, from, from_step, count, 4); break;
    default: rd_copy_sized(to, to_step, from, from_step, count, 8);
  }
}

// Transposes RD_LANES rows of up to seven elements that lie end to end. `rd_split_rows` gives a
// vector for each column, with a row to a lane, and `rd_join_rows` turns those back into rows.
// clang-format off
#define RD_UNROLL_4 _Pragma("GCC unroll 4")
// The commonest lengths have code of their own, in which the lanes to pick are constants.
#define RD_BY_LENGTH(name, common, longer) \
  RD_PRIVATE void name(void* to, const void* from, rd_u32 length) { \
    switch (length) { \
      case 1: common(to, from, 1); break; \
      case 2: common(to, from, 2); break; \
      case 3: common(to, from, 3); break; \
      case 4: common(to, from, 4); break; \
      default: longer(to, from, length); } }
// Each vector of the result picks its lanes from every vector of the source.
#define RD_TRANSPOSE_SHORT(T, S) \
  RD_INLINE void rd_split_each_##T(void* to, const void* from, rd_u32 length) { \
    RD_UNROLL_4 for (rd_u32 column = 0; column < length; column++) { \
      const rd_vu32 places = RD_IOTA_32 * length + column; \
      rd_v##S x = rd_vsplat_##S(0); \
      RD_UNROLL_4 for (rd_u32 part = 0; part < length; part++) { \
        const rd_v##S picked = rd_vpick_##S(rd_vload_##T((const rd_##T*)from + part * RD_LANES), places); \
        x = rd_vselect_##S(rd_veq_u32(places / RD_LANES, rd_vsplat_u32(part)), picked, x); } \
      rd_vstore_##T((rd_##T*)to + column * RD_LANES, x); } } \
  RD_INLINE void rd_join_each_##T(void* to, const void* from, rd_u32 length) { \
    const rd_u32 reciprocal = 0xFFFF / length + 1; \
    RD_UNROLL_4 for (rd_u32 part = 0; part < length; part++) { \
      const rd_vu32 places = RD_IOTA_32 + part * RD_LANES, rows = places * reciprocal >> 16; \
      rd_v##S x = rd_vsplat_##S(0); \
      RD_UNROLL_4 for (rd_u32 column = 0; column < length; column++) { \
        const rd_v##S picked = rd_vpick_##S(rd_vload_##T((const rd_##T*)from + column * RD_LANES), rows); \
        x = rd_vselect_##S(rd_veq_u32(places - rows * length, rd_vsplat_u32(column)), picked, x); } \
      rd_vstore_##T((rd_##T*)to + part * RD_LANES, x); } }
RD_TRANSPOSE_SHORT(u8, u32) RD_TRANSPOSE_SHORT(u16, u32)
RD_TRANSPOSE_SHORT(u32, u32) RD_TRANSPOSE_SHORT(u64, u64)

// With three columns, the elements of one are in different lanes of the three vectors, so those
// can be blended first and shuffled once.
#define RD_SPLIT_COMMON(T, S) \
  RD_INLINE void rd_split_common_##T(rd_##T* to, const rd_##T* from, rd_u32 length) { \
    if (length != 3) { rd_split_each_##T(to, from, length); return; } \
    const rd_v##S parts[3] = {rd_vload_##T(from), rd_vload_##T(from + RD_LANES), rd_vload_##T(from + 2 * RD_LANES)}; \
    RD_UNROLL for (rd_u32 column = 0; column < 3; column++) { \
      rd_v##S x = parts[0]; \
      RD_UNROLL for (rd_u32 part = 1; part < 3; part++) { \
        x = rd_vselect_##S(rd_veq_u32((RD_IOTA_32 + part * RD_LANES) % 3, rd_vsplat_u32(column)), parts[part], x); } \
      rd_vstore_##T(to + column * RD_LANES, rd_vpermute_##S(x, 3, column)); } }
RD_SPLIT_COMMON(u8, u32) RD_SPLIT_COMMON(u16, u32) RD_SPLIT_COMMON(u32, u32) RD_SPLIT_COMMON(u64, u64)

#define RD_SHORT_ROWS(T, longer) \
  RD_BY_LENGTH(rd_split_rows_##T, rd_split_common_##T, rd_split_##longer##_##T) \
  RD_BY_LENGTH(rd_join_rows_##T, rd_store_rows_##T, rd_join_##longer##_##T)
#ifdef RD_AVX2
// Rows that fill over half a register move as whole registers, which run into the next row. That
// takes fewer shuffles than picking, and no masked move. The last register ends with the last row.
#define RD_OVERLAPPING_ROWS(T) \
  RD_INLINE void rd_split_overlapping_##T(rd_##T* to, const rd_##T* from, rd_u32 length) { \
    rd_ru32 rows[8]; \
    RD_UNROLL for (rd_u32 row = 0; row < 7; row++) { rows[row] = rd_vload_##T(from + row * length); } \
    rows[7] = rd_vpermute_u32(rd_vload_##T(from + 8 * length - 8), 1, 8 - length); \
    rd_turn_square_u32(rows); \
    RD_UNROLL for (rd_u32 column = 0; column < 7; column++) { \
      if (column < length) { rd_vstore_##T(to + 8 * column, rows[column]); } } } \
  RD_INLINE void rd_join_overlapping_##T(rd_##T* to, const rd_##T* from, rd_u32 length) { \
    rd_ru32 rows[8]; \
    RD_UNROLL for (rd_u32 column = 0; column < 8; column++) { \
      rows[column] = rd_vload_##T(from + 8 * rd_min_u32(column, length - 1)); } \
    rd_turn_square_u32(rows); \
    RD_UNROLL for (rd_u32 row = 0; row < 7; row++) { rd_vstore_##T(to + row * length, rows[row]); } \
    rd_vstore_##T(to + 8 * length - 8, rd_vselect_u32(rd_first_lanes(8 - length), \
        rd_vpermute_u32(rows[6], 1, 2 * length), rd_vpermute_u32(rows[7], 1, length))); } \
  RD_SHORT_ROWS(T, overlapping)
RD_OVERLAPPING_ROWS(u8) RD_OVERLAPPING_ROWS(u16) RD_OVERLAPPING_ROWS(u32)
#else
RD_SHORT_ROWS(u8, each) RD_SHORT_ROWS(u16, each) RD_SHORT_ROWS(u32, each)
#endif
RD_SHORT_ROWS(u64, each)

// By the logarithm of an element's size, and by whether the rows go into the lanes.
static void (*const rd_short_transposes[4][2])(void*, const void*, rd_u32) = {
    {rd_join_rows_u8, rd_split_rows_u8}, {rd_join_rows_u16, rd_split_rows_u16},
    {rd_join_rows_u32, rd_split_rows_u32}, {rd_join_rows_u64, rd_split_rows_u64}};
// clang-format on

RD_API void rd_transpose(void* to, int64_t to_stride, const void* from, int64_t from_stride,
                         int64_t rows, int64_t columns, size_t element_size) {
  const int64_t size = (int64_t)element_size;
  const bool fills_squares = rd_min_i64(rows, columns) >= 4;
  if (size == 4 && fills_squares) {
    rd_transpose_squares_u32(to, to_stride, from, from_stride, rows, columns);
  } else if (size == 8 && fills_squares) {
    rd_transpose_squares_u64(to, to_stride, from, from_stride, rows, columns);
#ifdef RD_AVX512
  } else if (size == 1 && fills_squares) {
    rd_transpose_squares_u8(to, to_stride, from, from_stride, rows, columns);
  } else if (size == 2 && fills_squares) {
    rd_transpose_squares_u16(to, to_stride, from, from_stride, rows, columns);
#endif
  } else if (rows < columns) {
    for (int64_t row = 0; row < rows; row++) {
      rd_copy_line((char*)to + row * size, to_stride * size,
                   (const char*)from + row * from_stride * size, size, columns, element_size);
    }
  } else {
    for (int64_t column = 0; column < columns; column++) {
      rd_copy_line((char*)to + column * to_stride * size, size, (const char*)from + column * size,
                   from_stride * size, rows, element_size);
    }
  }
}

// Transposes RD_LANES rows of bytes that lie end to end and make whole words, four at a time.
RD_OUTLINED void rd_transpose_words(rd_u8* to, const rd_u8* from, rd_u32 length, bool inwards) {
  rd_u32 words[7 * RD_LANES];
  if (inwards) {
    rd_split_rows_u32(words, from, length / 4);
  }
  for (rd_u32 column = 0; column < length; column += 4) {
    rd_vu32 word = inwards ? rd_vload_u32(words + column / 4 * RD_LANES) : rd_vsplat_u32(0);
    RD_UNROLL for (rd_u32 byte = 0; byte < 4; byte++) {
      if (inwards) {
        rd_vstore_u8(to + (column + byte) * RD_LANES, word >> 8 * byte & 0xFF);
      } else {
        word |= rd_vload_u8(from + (column + byte) * RD_LANES) << 8 * byte;
      }
    }
    rd_vstore_u32(words + column / 4 * RD_LANES, word);
  }
  if (!inwards) {
    rd_join_rows_u32(to, words, length / 4);
  }
}

// A transposition crosses its rows in an order that processors do not foresee, and the next gang
// nearly always takes the `bytes` that follow.
RD_INLINE void rd_prefetch_next_rows(const void* rows, size_t bytes) {
  for (size_t line = 0; line < bytes && bytes <= 16384; line += 64) {
    __builtin_prefetch((const void*)((uintptr_t)rows + bytes + line));
  }
}

// Transposes the rows of each run of lanes that are on.
RD_OUTLINED void rd_transpose_runs(void* to, const void* from, int64_t stride, int64_t step,
                                   int64_t length, size_t size, unsigned active, bool inwards) {
  while (active != 0) {
    const int first = __builtin_ctz(active);
    const int count = __builtin_ctz(~(active >> first));
    // Where the first lanes are off, the address of their rows may be anything.
    const uintptr_t lane = (uintptr_t)first * size, row = lane * (uintptr_t)stride;
    if (inwards) {
      rd_transpose((char*)to + lane, step, (void*)((uintptr_t)from + row), stride, count, length,
                   size);
    } else {
      rd_transpose((void*)((uintptr_t)to + row), stride, (const char*)from + lane, step, length,
                   count, size);
    }
    active &= ~0u << (first + count);
  }
}

// Short rows take only a few cycles, so this only chooses, and needs no stack frame of its own.
RD_API void rd_transpose_rows(void* to, const void* from, int64_t stride, int64_t step,
                              int64_t length, size_t size, unsigned active, bool inwards) {
  const bool is_dense =
      active == (1u << RD_LANES) - 1 && stride == length && step == RD_LANES && length > 0;
  if (is_dense) {
    rd_prefetch_next_rows(inwards ? from : to, (size_t)length * size * RD_LANES);
  }
  if (is_dense && size == 1 && length % 4 == 0 && length <= 28) {
    rd_transpose_words(to, from, (rd_u32)length, inwards);
  } else if (is_dense && length <= (size == 8 ? 4 : 7)) {
    rd_short_transposes[__builtin_ctzll(size)][inwards](to, from, (rd_u32)length);
  } else {
    rd_transpose_runs(to, from, stride, step, length, size, active, inwards);
  }
}
