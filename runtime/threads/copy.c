// Copies between layouts: threaded where they are large, and tiled where they transpose.
//
// `rd_copy` joins the dimensions that are contiguous on both sides, moves those with stride 1 to
// the end, and cuts the copy into pieces for the threads. Each piece is some lines or, if the two
// sides are contiguous along different dimensions, a tile for `rd_transpose`.
#pragma once

#include "runtime/simd/memory.h"
#include "runtime/threads/threads.c"

// Transposes a square of registers by trading blocks between its rows, once for each bit of its
// side. Narrow elements are widened to 32 bits on the way.
// clang-format off
#define RD_TRANSPOSE(T, R, side, load, store) \
  RD_INLINE void rd_transpose_square_##T(rd_##T* to, int64_t to_stride, const rd_##T* from, \
                                         int64_t from_stride, int64_t height, int64_t width) { \
    rd_r##R rows[side], next[side]; \
    RD_UNROLL for (int row = 0; row < side; row++) { \
      rows[row] = row < height ? load(from + row * from_stride, rd_first_lanes(width)) : (rd_r##R){0}; \
    } \
    RD_UNROLL for (int round = 0; round < __builtin_ctz(side); round++) { \
      RD_UNROLL for (int row = 0; row < side; row++) { \
        const int block = side / 2 >> round; \
        next[row] = rd_trade_##R(rows[row & ~block], rows[row | block], (rd_u32)block, row & block); \
      } \
      RD_UNROLL for (int row = 0; row < side; row++) { rows[row] = next[row]; } \
    } \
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

// Transposes RD_LANES short rows that lie end to end. `rd_split_rows` gives a vector for each
// column, with a row to a lane, and `rd_join_rows` turns those back into rows. Each vector of the
// result picks its lanes from every vector of the source.
// clang-format off
#define RD_UNROLL_4 _Pragma("GCC unroll 4")
// The commonest lengths have code of their own, in which the lanes to pick are constants.
#define RD_BY_LENGTH(name, each) \
  RD_PRIVATE void name(void* to, const void* from, rd_u32 length) { \
    switch (length) { \
      case 2: each(to, from, 2); break; \
      case 3: each(to, from, 3); break; \
      case 4: each(to, from, 4); break; \
      default: each(to, from, length); } }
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
      rd_vstore_##T((rd_##T*)to + part * RD_LANES, x); } } \
  RD_BY_LENGTH(rd_split_rows_##T, rd_split_each_##T) RD_BY_LENGTH(rd_join_rows_##T, rd_join_each_##T)
RD_TRANSPOSE_SHORT(u8, u32) RD_TRANSPOSE_SHORT(u16, u32)
RD_TRANSPOSE_SHORT(u32, u32) RD_TRANSPOSE_SHORT(u64, u64)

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
RD_PRIVATE void rd_transpose_words(rd_u8* to, const rd_u8* from, rd_u32 length, bool inwards) {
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
RD_API void rd_transpose_rows(void* to, const void* from, int64_t stride, int64_t step,
                              int64_t length, size_t size, unsigned active, bool inwards) {
  const bool is_dense =
      active == (1u << RD_LANES) - 1 && stride == length && step == RD_LANES && length > 0;
  if (is_dense) {
    rd_prefetch_next_rows(inwards ? from : to, (size_t)length * size * RD_LANES);
  }
  if (is_dense && size == 1 && length % 4 == 0 && length <= 28) {
    rd_transpose_words(to, from, (rd_u32)length, inwards);
    return;
  }
  if (is_dense && length <= (size == 8 ? 4 : 7)) {
    rd_short_transposes[__builtin_ctzll(size)][inwards](to, from, (rd_u32)length);
    return;
  }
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

// The three entries of a dimension: its size and its two strides.
enum { RD_SIZE, RD_TO, RD_FROM };

// A copy as a grid of pieces. The last dimension is cut into runs, or if the copy transposes,
// the last two into tiles.
typedef struct {
  char* to;
  const char* from;
  int64_t element_size;
  int rank;
  int64_t (*dimensions)[3];
  bool transposes;
  int64_t piece[2];  // Along the last dimension, and the one before it.
} rd_copying;

RD_PRIVATE int64_t rd_piece_size(const rd_copying* copying, int dimension) {
  return dimension >= copying->rank - 2 ? copying->piece[copying->rank - 1 - dimension] : 1;
}

RD_PRIVATE int64_t rd_pieces_along(const rd_copying* copying, int dimension) {
  return (copying->dimensions[dimension][RD_SIZE] - 1) / rd_piece_size(copying, dimension) + 1;
}

RD_PRIVATE void rd_copy_pieces(rd_worker* worker RD_UNUSED, const void* captured, int64_t begin,
                               int64_t end, int64_t chunk RD_UNUSED) {
  const rd_copying* copying = captured;
  const int64_t size = copying->element_size;
  const int last = copying->rank - 1;
  const int64_t* inner = copying->dimensions[last];
  const int64_t* outer = copying->dimensions[last > 0 ? last - 1 : 0];
  for (int64_t piece = begin; piece < end; piece++) {
    char* to = copying->to;
    const char* from = copying->from;
    int64_t extent[2] = {1, 1}, rest = piece;
    for (int dimension = last; dimension >= 0; dimension--) {
      const int64_t* along = copying->dimensions[dimension];
      const int64_t count = rd_pieces_along(copying, dimension);
      const int64_t start = rest % count * rd_piece_size(copying, dimension);
      rest /= count;
      to += start * along[RD_TO] * size;
      from += start * along[RD_FROM] * size;
      if (dimension >= last - 1) {
        extent[last - dimension] =
            rd_min_i64(rd_piece_size(copying, dimension), along[RD_SIZE] - start);
      }
    }
    if (copying->transposes) {
      rd_transpose(to, outer[RD_TO], from, inner[RD_FROM], extent[0], extent[1], (size_t)size);
      continue;
    }
    for (int64_t line = 0; line < extent[1]; line++) {
      rd_copy_line(to + line * outer[RD_TO] * size, inner[RD_TO] * size,
                   from + line * outer[RD_FROM] * size, inner[RD_FROM] * size, extent[0],
                   (size_t)size);
    }
  }
}

// Moves the dimension whose stride on this side is 1, if there is one below `place`, to `place`.
RD_PRIVATE void rd_move_contiguous(int64_t (*dimensions)[3], int side, int place) {
  for (int dimension = 0; dimension < place; dimension++) {
    if (dimensions[dimension][side] == 1) {
      int64_t moved[3];
      memcpy(moved, dimensions[dimension], sizeof moved);
      memcpy(dimensions[dimension], dimensions[place], sizeof moved);
      memcpy(dimensions[place], moved, sizeof moved);
      return;
    }
  }
}

// Drops dimensions of size 1 and joins those that continue each other. Gives the new rank.
RD_PRIVATE int rd_join_dimensions(int64_t (*dimensions)[3], int rank) {
  int kept = 0;
  for (int dimension = 0; dimension < rank; dimension++) {
    int64_t* next = dimensions[dimension];
    int64_t* previous = dimensions[kept > 0 ? kept - 1 : 0];
    if (kept > 0 && previous[RD_TO] == next[RD_TO] * next[RD_SIZE] &&
        previous[RD_FROM] == next[RD_FROM] * next[RD_SIZE]) {
      next[RD_SIZE] *= previous[RD_SIZE];
      kept--;
    }
    if (next[RD_SIZE] != 1) {
      memmove(dimensions[kept++], next, sizeof dimensions[0]);
    }
  }
  return kept > 0 ? kept : 1;
}

RD_API void rd_copy(rd_worker* worker, void* to, const void* from, size_t element_size, int rank,
                    int64_t (*dimensions)[3]) {
  float work = (float)element_size / 8;
  for (int dimension = 0; dimension < rank; dimension++) {
    if (dimensions[dimension][RD_SIZE] == 0) {
      return;
    }
    work *= (float)dimensions[dimension][RD_SIZE];
  }
  rank = rd_join_dimensions(dimensions, rank);
  rd_copying copying = {to, from, (int64_t)element_size, rank, dimensions, false, {0, 0}};
  const int64_t* inner = dimensions[rank - 1];
  rd_move_contiguous(dimensions, RD_TO, rank - 1);
  if (rank > 1 && inner[RD_TO] == 1 && inner[RD_FROM] != 1) {
    rd_move_contiguous(dimensions, RD_FROM, rank - 2);
    copying.transposes = dimensions[rank - 2][RD_FROM] == 1;
  }
  copying.piece[0] = copying.transposes ? rd_max_i64(64, 4096 / dimensions[rank - 2][RD_SIZE])
                                        : (256 << 10) / copying.element_size;
  copying.piece[1] = rd_max_i64(copying.transposes ? 64 : 1, 4096 / inner[RD_SIZE]);
  int64_t pieces = 1;
  for (int dimension = 0; dimension < rank; dimension++) {
    pieces *= rd_pieces_along(&copying, dimension);
  }
  rd_run(worker, rd_copy_pieces, &copying, rd_plan(worker, pieces, 1, work, 0, RD_BALANCED));
}

typedef struct {
  char* to;
  const char* from;
  bool streams;
} rd_moving;

// The task of `rd_copy_large`. Streaming stores need an aligned address, so the bytes before the
// first whole vector and after the last are copied in the ordinary way.
RD_PRIVATE void rd_move_bytes(rd_worker* worker RD_UNUSED, const void* captured, int64_t begin,
                              int64_t end, int64_t chunk RD_UNUSED) {
  const rd_moving* moving = captured;
  if (moving->streams) {
    const int64_t vector = sizeof(rd_vu32);
    const int64_t head = (int64_t)((0 - (uintptr_t)(moving->to + begin)) % sizeof(rd_vu32));
    memcpy(moving->to + begin, moving->from + begin, (size_t)rd_min_i64(head, end - begin));
    for (begin = rd_min_i64(begin + head, end); begin + vector <= end; begin += vector) {
      rd_vu32 bytes;
      memcpy(&bytes, moving->from + begin, sizeof bytes);
      RD_STREAM(moving->to + begin, bytes);
    }
  }
  memmove(moving->to + begin, moving->from + begin, (size_t)(end - begin));
}

RD_API void rd_copy_large(rd_worker* worker, void* to, const void* from, uint64_t bytes) {
  const rd_moving moving = {to, from, rd_exceeds_cache(bytes)};
  if (to != from) {
    rd_run(worker, rd_move_bytes, &moving,
           rd_plan(worker, (int64_t)bytes, 64, (float)bytes / 16, 0, RD_BALANCED));
  }
}
