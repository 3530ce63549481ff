// Copies between layouts: threaded where they are large, and tiled where they transpose.
//
// `rd_copy` joins the dimensions that are contiguous on both sides, moves those with stride 1 to
// the end, and cuts the copy into pieces for the threads. Each piece is some lines or, if the two
// sides are contiguous along different dimensions, a tile for `rd_transpose`.
#pragma once

#include "runtime/threads/threads.c"
#include "runtime/threads/transpose.c"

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
