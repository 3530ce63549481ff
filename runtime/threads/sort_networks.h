// What sort.c does with registers: it sorts a few of them, and splits one around a pivot. A key is
// a signed integer of `size` bytes, 4 or 8. Every caller passes a constant for that, so each
// function here compiles to the code for one width.
#pragma once

#include "runtime/simd/memory.h"

typedef rd_ru32 rd_keys;

// The most registers that a network sorts.
enum { RD_NETWORK = 8 };

RD_INLINE int rd_keys_in_register(int size) {
  return 4 * RD_LANES / size;
}

RD_INLINE rd_i64 rd_key_at(const char* place, int size) {
  rd_i32 narrow;
  rd_i64 wide;
  __builtin_memcpy(size == 4 ? (void*)&narrow : (void*)&wide, place, (size_t)size);
  return size == 4 ? narrow : wide;
}

RD_INLINE void rd_put_key(char* place, rd_i64 key, int size) {
  const rd_i32 narrow = (rd_i32)key;
  __builtin_memcpy(place, size == 4 ? (const void*)&narrow : (const void*)&key, (size_t)size);
}

RD_INLINE rd_keys rd_splat_key(rd_i64 key, int size) {
  return size == 4 ? rd_vsplat_u32((rd_u32)key) : (rd_keys)rd_vsplat_u64((rd_u64)key).low;
}

RD_INLINE rd_keys rd_lesser_keys(rd_keys x, rd_keys y, int size) {
  const rd_ri64 left = (rd_ri64)x, right = (rd_ri64)y;
  return size == 4 ? rd_vmin_i32(x, y) : (rd_keys)RD_EXTREME_i64(min, left, right);
}

RD_INLINE rd_keys rd_greater_keys(rd_keys x, rd_keys y, int size) {
  const rd_ri64 left = (rd_ri64)x, right = (rd_ri64)y;
  return size == 4 ? rd_vmax_i32(x, y) : (rd_keys)RD_EXTREME_i64(max, left, right);
}

// Gives each key the place whose number differs from its own in the bits of `flipped`.
RD_INLINE rd_keys rd_flip_keys(rd_keys x, int flipped, int size) {
  return rd_permute_u32(x, x, RD_IOTA_32 ^ (rd_u32)(flipped * size / 4));
}

// Takes the keys of `high` at the places whose numbers have `bit`, and those of `low` elsewhere.
RD_INLINE rd_keys rd_blend_keys(rd_keys low, rd_keys high, int bit, int size) {
  const rd_u32 lane_bit = (rd_u32)(bit * size / 4);
#ifdef RD_AVX512
  return rd_vselect_u32((rd_vbool)(0xFFFFu / ((1u << lane_bit) + 1)), low, high);
#else
  return rd_permute_u32(low, high, RD_IOTA_32 + (RD_IOTA_32 & lane_bit) * (RD_LANES / lane_bit));
#endif
}

// One step of a bitonic network: each key meets the one whose number differs in the bits of
// `flipped`. Keys are numbered down the columns, so that most steps need no shuffle.
RD_INLINE void rd_network_step(rd_keys* rows, int count, int flipped, int size) {
  const int across = flipped / count;
  rd_keys next[RD_NETWORK];
  RD_UNROLL for (int row = 0; row < count; row++) {
    const int other = row ^ flipped % count;
    const rd_keys partners = rd_flip_keys(rows[other], across, size);
    const rd_keys low = rd_lesser_keys(rows[row], partners, size);
    const rd_keys high = rd_greater_keys(rows[row], partners, size);
    if (across == 0) {
      next[row] = row < other ? low : high;
    } else {
      next[row] = rd_blend_keys(low, high, 1 << (31 - __builtin_clz((unsigned)across)), size);
    }
  }
  RD_UNROLL for (int row = 0; row < count; row++) {
    rows[row] = next[row];
  }
}

// Interleaves the first half of the rows with the second.
RD_INLINE void rd_interleave_rows(rd_keys* rows, int count, int size) {
  const rd_u32 words = (rd_u32)size / 4;
  const rd_ru32 places = RD_IOTA_32 / words;
  const rd_ru32 lanes = places / 2 * words + RD_IOTA_32 % words + places % 2 * RD_LANES;
  rd_keys next[RD_NETWORK];
  RD_UNROLL for (int row = 0; row < count; row++) {
    next[row] = rd_permute_u32(rows[row / 2], rows[(row + count) / 2],
                               lanes + (rd_u32)row % 2 * (RD_LANES / 2));
  }
  RD_UNROLL for (int row = 0; row < count; row++) {
    rows[row] = next[row];
  }
}

// Sorts the keys that fill `count` registers, which is a power of two.
RD_INLINE void rd_sort_registers(char* keys, int count, int size) {
  rd_keys rows[RD_NETWORK];
  RD_UNROLL for (int row = 0; row < count; row++) {
    rows[row] = rd_vload_u32(keys + (size_t)row * sizeof(rd_keys));
  }
  const int rounds = __builtin_ctz((unsigned)(count * rd_keys_in_register(size)));
  RD_UNROLL for (int round = 0; round < rounds; round++) {
    rd_network_step(rows, count, (2 << round) - 1, size);
    RD_UNROLL for (int bit = 5; bit >= 0; bit--) {
      if (bit < round) {
        rd_network_step(rows, count, 1 << bit, size);
      }
    }
  }
  RD_UNROLL for (int round = 0; round < __builtin_ctz((unsigned)count); round++) {
    rd_interleave_rows(rows, count, size);
  }
  RD_UNROLL for (int row = 0; row < count; row++) {
    rd_vstore_u32(keys + (size_t)row * sizeof(rd_keys), rows[row]);
  }
}

// The free part of an array that is being partitioned. Lesser keys are put at its start, and the
// others at its end.
typedef struct {
  char *start, *end;
} rd_gap;

// A bit for each key that is below the pivot. Without AVX-512, a bit for each 32 bits of one.
RD_INLINE unsigned rd_keys_below(rd_keys x, rd_keys pivots, int size) {
#ifdef RD_AVX512
  return size == 4 ? rd_vlt_i32(x, pivots) : RD_COMPARE_i64((rd_ri64)x, (rd_ri64)pivots, <, 1, 17);
#else
  return RD_MASK_BITS(size == 4 ? (rd_ri32)x < (rd_ri32)pivots
                                : (rd_ri32)((rd_ri64)x < (rd_ri64)pivots));
#endif
}

// Puts a register's keys into the gap, and anything into a register's worth at each end of that.
RD_INLINE void rd_split_register(rd_gap* gap, rd_keys x, rd_keys pivots, int size) {
  const unsigned below = rd_keys_below(x, pivots, size);
#ifdef RD_AVX512
  const rd_keys low = size == 4 ? RD_COMPRESS_u32(x, (rd_vbool)below)
                                : (rd_keys)RD_COMPRESS_u64(x, (rd_hbool)below);
  const rd_keys high = size == 4 ? RD_COMPRESS_u32(x, (rd_vbool)~below)
                                 : (rd_keys)RD_COMPRESS_u64(x, (rd_hbool)~below);
  const size_t bytes = (size_t)__builtin_popcount(below) * (size_t)size;
#else
  const rd_keys low = RD_COMPRESS_u32(x, below),
                high = RD_COMPRESS_u32(x, ~below % (1u << RD_LANES));
  const size_t bytes = (size_t)__builtin_popcount(below) * 4;
#endif
  rd_vstore_u32(gap->start, low);
  rd_vstore_u32(gap->end - sizeof x, rd_flip_keys(high, rd_keys_in_register(size) - 1, size));
  gap->start += bytes;
  gap->end -= sizeof x - bytes;
}
