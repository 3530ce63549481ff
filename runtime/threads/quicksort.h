// A quicksort of signed integers of `size` bytes, 4 or 8, in place and on one thread. It partitions
// a register at a time, and finishes with sorting networks.
//
// Each part knows the least and greatest key that it may hold. A part whose bounds meet is done, so
// equal keys cost nothing. After too many poor pivots the bounds are halved instead, which limits
// the depth to the bits of a key.
#pragma once

#include <string.h>

#include "runtime/threads/sort_networks.h"

// Some neighbouring keys, which all lie from `least` to `greatest`.
typedef struct {
  char* keys;
  int64_t count;
  rd_i64 least, greatest;
} rd_part;

// ---- Partitioning

RD_INLINE int64_t rd_partition_one_by_one(char* keys, int64_t count, rd_i64 pivot, int size) {
  int64_t below = 0;
  for (int64_t index = 0; index < count; index++) {
    const rd_i64 key = rd_key_at(keys + index * size, size);
    rd_put_key(keys + index * size, rd_key_at(keys + below * size, size), size);
    rd_put_key(keys + below * size, key, size);
    below += key < pivot;
  }
  return below;
}

// Fills the gap with the keys that were set aside. The last go singly, since the two stores of a
// register would overlap.
RD_INLINE void rd_close_gap(rd_gap* gap, const char* aside, rd_i64 pivot, int size) {
  for (; gap->end - gap->start >= 2 * (ptrdiff_t)sizeof(rd_keys); aside += sizeof(rd_keys)) {
    rd_split_register(gap, rd_vload_u32(aside), rd_splat_key(pivot, size), size);
  }
  for (const char* end = aside + (gap->end - gap->start); aside < end; aside += size) {
    const rd_i64 key = rd_key_at(aside, size);
    const int bytes = key < pivot ? size : 0;
    rd_put_key(gap->start, key, size);
    rd_put_key(gap->end - size, key, size);
    gap->start += bytes;
    gap->end -= size - bytes;
  }
}

// Moves the keys below the pivot to the front, and gives their number. A batch from each end is set
// aside to make room, and each next batch comes from the end that has less room left.
RD_INLINE int64_t rd_partition_sized(char* keys, int64_t count, rd_i64 pivot, int size) {
  enum { registers = RD_NETWORK / 2, batch = registers * sizeof(rd_keys) };
  // The narrowest vectors have no quick way to compress.
  if (RD_LANES == 4 || count * size < 2 * batch) {
    return rd_partition_one_by_one(keys, count, pivot, size);
  }
  rd_gap gap = {keys, keys + count * size};
  const char *front = gap.start + batch, *back = gap.end - batch;
  char aside[3 * batch];
  memcpy(aside, keys, batch);
  memcpy(aside + batch, back, batch);
  while (back - front >= batch) {
    const ptrdiff_t from_front = (front - gap.start <= gap.end - back) * (ptrdiff_t)batch;
    const char* next = from_front ? front : back - batch;
    front += from_front;
    back -= batch - from_front;
    rd_keys rows[registers];
    RD_UNROLL for (size_t row = 0; row < registers; row++) {
      rows[row] = rd_vload_u32(next + row * sizeof(rd_keys));
      rd_prefetch(next + row * sizeof(rd_keys), from_front ? 2048 : -2048);
    }
    RD_UNROLL for (size_t row = 0; row < registers; row++) {
      rd_split_register(&gap, rows[row], rd_splat_key(pivot, size), size);
    }
  }
  memcpy(aside + 2 * batch, front, batch);
  rd_close_gap(&gap, aside, pivot, size);
  return (gap.start - keys) / size;
}

RD_OUTLINED int64_t rd_partition(char* keys, int64_t count, rd_i64 pivot, int size) {
  return size == 4 ? rd_partition_sized(keys, count, pivot, 4)
                   : rd_partition_sized(keys, count, pivot, 8);
}

// ---- Short parts

RD_OUTLINED void rd_sort_network(char* keys, int registers, int size) {
  if (registers == 2) {
    size == 4 ? rd_sort_registers(keys, 2, 4) : rd_sort_registers(keys, 2, 8);
  } else {
    size == 4 ? rd_sort_registers(keys, RD_NETWORK, 4) : rd_sort_registers(keys, RD_NETWORK, 8);
  }
}

// Sorts a part that fits a network. The keys around it in `whole` are already on the right side of
// it, so the network may take some of them in, and needs no padding.
RD_INLINE void rd_sort_short(rd_part part, const rd_part* whole, int size) {
  const size_t bytes = (size_t)(part.count * size);
  const int registers = bytes <= 2 * sizeof(rd_keys) ? 2 : RD_NETWORK;
  const int64_t spare = whole->count * size - registers * (int64_t)sizeof(rd_keys);
  if (spare >= 0) {
    rd_sort_network(whole->keys + rd_min_i64(part.keys - whole->keys, spare), registers, size);
    return;
  }
  rd_keys padded[RD_NETWORK];
  for (int row = 0; row < registers; row++) {
    padded[row] = rd_splat_key(whole->greatest, size);
  }
  memcpy(padded, part.keys, bytes);
  rd_sort_network((char*)padded, registers, size);
  memcpy(part.keys, padded, bytes);
}

// ---- Pivots

// Copies keys from all over the part. Each lies at a random place in a stretch of its own, so that
// no period in the data misleads.
RD_INLINE void rd_take_samples(char* samples, int64_t count, rd_part part, int size) {
  const int64_t stretch = part.count / count;
  rd_u32 noise = (rd_u32)part.count;
  for (int64_t index = 0; index < count; index++) {
    noise = noise * 1664525 + 1013904223;
    const int64_t offset = (int64_t)((rd_u64)noise * (rd_u32)stretch >> 32);
    rd_put_key(samples + index * size,
               rd_key_at(part.keys + (index * stretch + offset) * size, size), size);
  }
}

RD_INLINE rd_i64 rd_median_of_three(const char* first, int64_t step, int size) {
  const rd_i64 x = rd_key_at(first, size), y = rd_key_at(first + step * size, size);
  const rd_i64 z = rd_key_at(first + 2 * step * size, size);
  return rd_max_i64(rd_min_i64(x, y), rd_min_i64(rd_max_i64(x, y), z));
}

RD_INLINE rd_i64 rd_guess_median(rd_part part, int size) {
  const int64_t count = 2 * rd_keys_in_register(size);
  if (part.count < 32 * count) {
    const int64_t step = part.count / 9;
    rd_i64 medians[3];
    RD_UNROLL for (int third = 0; third < 3; third++) {
      medians[third] = rd_median_of_three(part.keys + 3 * third * step * size, step, size);
    }
    return rd_median_of_three((const char*)medians, 1, 8);
  }
  char samples[2 * sizeof(rd_keys)];
  rd_take_samples(samples, count, part, size);
  rd_sort_network(samples, 2, size);
  return rd_key_at(samples + count / 2 * size, size);
}

// A pivot that narrows the bounds on both sides, which must not have met.
RD_INLINE rd_i64 rd_useful_pivot(rd_part part, rd_i64 guess) {
  return rd_max_i64(guess, part.least + 1);
}

// Cuts a part whose first `below` keys are those below the pivot. The rest stays in `part`.
RD_INLINE rd_part rd_cut_off_lesser(rd_part* part, int64_t below, rd_i64 pivot, int size) {
  const rd_part lesser = {part->keys, below, part->least, pivot - 1};
  *part = (rd_part){part->keys + below * size, part->count - below, pivot, part->greatest};
  return lesser;
}

// ---- The sort

RD_INLINE void rd_quicksort_sized(rd_worker* worker, rd_part whole, int size) {
  // Each level has at most one part waiting. There are under 2 * 64 that guess, and 64 that halve.
  struct {
    rd_part part;
    int guesses;
  } waiting[3 * 64];
  waiting[0].part = whole;
  waiting[0].guesses = 2 * (63 - __builtin_clzll((rd_u64)whole.count | 1));
  for (int top = 0; top >= 0;) {
    rd_poll(worker);
    rd_part part = waiting[top].part;
    int guesses = waiting[top--].guesses;
    while (part.count * size > RD_NETWORK * (int64_t)sizeof(rd_keys) &&
           part.least < part.greatest) {
      const rd_i64 middle = (part.least >> 1) + (part.greatest >> 1) + 1;
      const rd_i64 pivot =
          rd_useful_pivot(part, guesses-- > 0 ? rd_guess_median(part, size) : middle);
      const int64_t below = rd_partition(part.keys, part.count, pivot, size);
      waiting[++top].part = part;
      waiting[top].guesses = guesses;
      part = rd_cut_off_lesser(&waiting[top].part, below, pivot, size);
    }
    if (part.count > 1 && part.least < part.greatest) {
      rd_sort_short(part, &whole, size);
    }
  }
}

RD_OUTLINED void rd_quicksort(rd_worker* worker, rd_part whole, int size) {
  size == 4 ? rd_quicksort_sized(worker, whole, 4) : rd_quicksort_sized(worker, whole, 8);
}
