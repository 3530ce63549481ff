// Sorts numbers of 32 and 64 bits, or finds their order. Only programs that sort carry this file.
//
// Numbers become signed integers, *keys*, that compare as they do. The threads together partition
// the keys until there is a part for each, and then each runs the quicksort of quicksort.h. To find
// an order, the sort is of keys that hold a number's leading bits and then its index.
#pragma once

#include "runtime/threads/quicksort.h"

// With more threads, memory limits the speed.
enum { RD_MOST_SORTERS = 128 };

// How many threads should share a job on this many keys. Each gets some tens of microseconds.
RD_INLINE int rd_count_sorters(const rd_worker* worker, int64_t count) {
  const float worthwhile = rd_min_f32((float)count * 2 / RD_WORTH_SHARING, (float)count / 64);
  return (int)rd_max_f32(
      1, rd_min_f32(worthwhile, (float)rd_min_i32(worker->threads, RD_MOST_SORTERS)));
}

// Runs the task once for each sorter, whose number is the task's `chunk`.
RD_INLINE void rd_run_sorters(rd_worker* worker, rd_task* task, const void* captured, int sorters) {
  rd_run(worker, task, captured, (rd_split){sorters, sorters, 1, false});
}

// Where a sorter's share of `count` things starts.
RD_INLINE int64_t rd_share_start(int64_t count, int64_t sorter, int sorters) {
  return count / sorters * sorter + rd_min_i64(sorter, count % sorters);
}

// ---- Partitioning with all threads

typedef struct {
  rd_part part;
  int size, sorters;
  rd_i64 pivot;
  int64_t* below;  // For each sorter, how many keys of its share are below the pivot.
  int64_t all_below;
} rd_partitioning;

RD_OUTLINED void rd_partition_share(rd_worker* worker RD_UNUSED, const void* captured,
                                    int64_t begin RD_UNUSED, int64_t end RD_UNUSED,
                                    int64_t sorter) {
  const rd_partitioning* job = captured;
  const int64_t first = rd_share_start(job->part.count, sorter, job->sorters);
  const int64_t count = rd_share_start(job->part.count, sorter + 1, job->sorters) - first;
  job->below[sorter] =
      rd_partition(job->part.keys + first * job->size, count, job->pivot, job->size);
}

// Once each share is partitioned, the keys on the wrong side of `all_below` are *strays*. This
// finds the lesser or the other stray of a given number, and how many lie in a row from there on.
RD_OUTLINED char* rd_find_strays(const rd_partitioning* job, bool are_lesser, int64_t number,
                                 int64_t* in_a_row) {
  for (int sorter = 0; sorter < job->sorters; sorter++) {
    const int64_t start = rd_share_start(job->part.count, sorter, job->sorters);
    const int64_t stop = rd_share_start(job->part.count, sorter + 1, job->sorters);
    const int64_t middle = start + job->below[sorter];
    const int64_t first = are_lesser ? rd_max_i64(start, job->all_below) : middle;
    const int64_t end = are_lesser ? middle : rd_min_i64(stop, job->all_below);
    if (first + number < end) {
      *in_a_row = end - first - number;
      return job->part.keys + (first + number) * job->size;
    }
    number -= rd_max_i64(end - first, 0);
  }
  *in_a_row = 0;
  return NULL;
}

RD_OUTLINED void rd_swap_strays(rd_worker* worker RD_UNUSED, const void* captured, int64_t begin,
                                int64_t end, int64_t chunk RD_UNUSED) {
  const rd_partitioning* job = captured;
  char held[4096];
  while (begin < end) {
    int64_t lesser_count, other_count;
    char* lesser = rd_find_strays(job, true, begin, &lesser_count);
    char* other = rd_find_strays(job, false, begin, &other_count);
    const int64_t count = rd_min_i64(rd_min_i64(lesser_count, other_count), end - begin);
    for (int64_t done = 0; done < count * job->size; done += (int64_t)sizeof held) {
      const size_t bytes = (size_t)rd_min_i64(count * job->size - done, sizeof held);
      memcpy(held, lesser + done, bytes);
      memcpy(lesser + done, other + done, bytes);
      memcpy(other + done, held, bytes);
    }
    begin += count;
  }
}

RD_OUTLINED int64_t rd_partition_together(rd_worker* worker, rd_part part, rd_i64 pivot, int size) {
  int64_t below[RD_MOST_SORTERS];
  rd_partitioning job = {part, size, rd_count_sorters(worker, part.count), pivot, below, 0};
  rd_run_sorters(worker, rd_partition_share, &job, job.sorters);
  for (int sorter = 0; sorter < job.sorters; sorter++) {
    job.all_below += below[sorter];
  }
  int64_t strays = 0;
  for (int64_t in_a_row; rd_find_strays(&job, true, strays, &in_a_row);) {
    strays += in_a_row;
  }
  rd_run(worker, rd_swap_strays, &job, rd_plan(worker, strays, 64, (float)strays, 0, RD_BALANCED));
  return job.all_below;
}

// Cuts the part into one for each of the sorters, of about equal size.
RD_OUTLINED void rd_divide_keys(rd_worker* worker, rd_part part, rd_part* parts, int sorters,
                                int size) {
  if (sorters == 1 || part.count < 64 || part.least == part.greatest) {
    memset(parts, 0, (size_t)sorters * sizeof part);
    parts[0] = part;
    return;
  }
  char samples[8192];
  const int64_t count = rd_min_i64(part.count / 32, (int64_t)sizeof samples / size);
  rd_take_samples(samples, count, part, size);
  rd_quicksort(worker, (rd_part){samples, count, part.least, part.greatest}, size);
  const int first = sorters / 2;
  const rd_i64 pivot =
      rd_useful_pivot(part, rd_key_at(samples + count * first / sorters * size, size));
  const int64_t below = rd_partition_together(worker, part, pivot, size);
  rd_divide_keys(worker, rd_cut_off_lesser(&part, below, pivot, size), parts, first, size);
  rd_divide_keys(worker, part, parts + first, sorters - first, size);
}

// ---- Numbers as keys

// A negative number has the bits of `flipped` inverted, and then any number has `offset` taken
// away. For floats that wraps the negative NaNs around to the top, so every NaN is last.
typedef struct {
  int size;
  rd_u64 flipped, offset;
} rd_coding;

RD_INLINE rd_coding rd_coding_of(rd_element element) {
  switch (element) {
    case RD_I32: return (rd_coding){4, 0, 0};
    case RD_U32: return (rd_coding){4, 0, 1u << 31};
    case RD_F32: return (rd_coding){4, INT32_MAX, (1u << 23) - 1};
    case RD_U64: return (rd_coding){8, 0, 1ull << 63};
    case RD_F64: return (rd_coding){8, INT64_MAX, (1ull << 52) - 1};
    default: return (rd_coding){8, 0, 0};
  }
}

// Adds `before`, flips and takes away `after`, which is a coding or its inverse.
RD_INLINE rd_keys rd_recode_register(rd_keys x, rd_u64 before, rd_u64 flipped, rd_u64 after,
                                     int size) {
  if (size == 4) {
    x += (rd_u32)before;
    return (x ^ ((rd_keys)((rd_ri32)x >> 31) & (rd_u32)flipped)) - (rd_u32)after;
  }
  const rd_ru64 wide = (rd_ru64)x + before;
  return (rd_keys)((wide ^ ((0 - (wide >> 63)) & flipped)) - after);
}

RD_OUTLINED void rd_recode(char* to, const char* from, int64_t count, rd_coding coding,
                           bool is_to_keys) {
  const rd_u64 before = is_to_keys ? 0 : coding.offset, after = coding.offset - before;
  const int64_t bytes = count * coding.size, whole = bytes - bytes % (int64_t)sizeof(rd_keys);
  for (int64_t at = 0; at < whole; at += (int64_t)sizeof(rd_keys)) {
    rd_vstore_u32(to + at, rd_recode_register(rd_vload_u32(from + at), before, coding.flipped,
                                              after, coding.size));
  }
  const rd_vbool rest = rd_first_lanes((bytes - whole) / 4);
  const rd_keys last = rd_vload_masked_u32(from + whole, rest);
  rd_vstore_masked_u32(to + whole,
                       rd_recode_register(last, before, coding.flipped, after, coding.size), rest);
}

// ---- Sorting

typedef struct {
  char* to;
  const char* from;
  rd_coding coding;
  const rd_part* parts;
} rd_sorting;

RD_OUTLINED void rd_make_keys(rd_worker* worker RD_UNUSED, const void* captured, int64_t begin,
                              int64_t end, int64_t chunk RD_UNUSED) {
  const rd_sorting* job = captured;
  const int64_t start = begin * job->coding.size;
  rd_recode(job->to + start, job->from + start, end - begin, job->coding, true);
}

RD_OUTLINED void rd_finish_part(rd_worker* worker, const void* captured, int64_t begin RD_UNUSED,
                                int64_t end RD_UNUSED, int64_t sorter) {
  const rd_sorting* job = captured;
  const rd_part part = job->parts[sorter];
  rd_quicksort(worker, part, job->coding.size);
  if (part.count > 0 && job->coding.offset != 0) {
    rd_recode(part.keys, part.keys, part.count, job->coding, false);
  }
}

// Sorts keys in place, and turns them back into numbers.
RD_OUTLINED void rd_sort_keys(rd_worker* worker, char* keys, int64_t count, rd_coding coding) {
  const rd_i64 greatest = coding.size == 4 ? INT32_MAX : INT64_MAX;
  const int sorters = rd_count_sorters(worker, count);
  rd_part parts[RD_MOST_SORTERS];
  rd_divide_keys(worker, (rd_part){keys, count, -greatest - 1, greatest}, parts, sorters,
                 coding.size);
  const rd_sorting job = {keys, keys, coding, parts};
  rd_run_sorters(worker, rd_finish_part, &job, sorters);
}

RD_API void rd_sort(rd_worker* worker, void* to, const void* from, int64_t count, int64_t element) {
  const rd_sorting job = {to, from, rd_coding_of((rd_element)element), NULL};
  rd_run(worker, rd_make_keys, &job, rd_plan(worker, count, 64, (float)count / 4, 0, RD_BALANCED));
  rd_sort_keys(worker, to, count, job.coding);
}

// ---- Finding the order

// A job on some of the indices. Its keys have a *digit* of a number's rank and then the index.
typedef struct {
  const char* numbers;
  rd_element element;
  int index_bits;
  rd_i64* keys;
  int64_t count;
  bool is_first;  // The keys are not yet set, and stand for all indices in order.
  int sorters;
  int64_t* starts;        // Of each sorter's share, and then the end.
  rd_u64 (*extremes)[2];  // The least and greatest rank in each share.
  rd_u64 least;           // A digit is a rank less this, without its last `dropped` bits.
  int dropped;
} rd_ordering;

// An unsigned integer that compares as the number does. Both zeros have one, and so have all NaNs.
RD_INLINE rd_u64 rd_rank_of_float(rd_u64 bits, rd_u64 sign, rd_u64 infinity) {
  const rd_u64 magnitude = bits & (sign - 1), negative = 0 - (rd_u64)((bits & sign) != 0);
  return magnitude > infinity ? sign + infinity + 1 : sign + (magnitude ^ negative) - negative;
}

RD_INLINE rd_u64 rd_rank_of(const char* numbers, rd_element element, int64_t index) {
  switch (element) {
    case RD_I32: return (rd_u64)rd_key_at(numbers + 4 * index, 4) + (1u << 31);
    case RD_U32: return (rd_u32)rd_key_at(numbers + 4 * index, 4);
    case RD_F32:
      return rd_rank_of_float((rd_u64)rd_key_at(numbers + 4 * index, 4), 1u << 31, 0xFFu << 23);
    case RD_I64: return (rd_u64)rd_key_at(numbers + 8 * index, 8) + (1ull << 63);
    case RD_U64: return (rd_u64)rd_key_at(numbers + 8 * index, 8);
    default:
      return rd_rank_of_float((rd_u64)rd_key_at(numbers + 8 * index, 8), 1ull << 63,
                              0x7FFull << 52);
  }
}

RD_INLINE int64_t rd_index_in(const rd_ordering* job, rd_i64 key) {
  return key & (((rd_i64)1 << job->index_bits) - 1);
}

RD_OUTLINED void rd_find_extremes(rd_worker* worker RD_UNUSED, const void* captured,
                                  int64_t begin RD_UNUSED, int64_t end RD_UNUSED, int64_t sorter) {
  const rd_ordering job = *(const rd_ordering*)captured;
  rd_u64 least = UINT64_MAX, greatest = 0;
  for (int64_t at = job.starts[sorter], stop = job.starts[sorter + 1]; at < stop; at++) {
    const int64_t index = job.is_first ? at : rd_index_in(&job, job.keys[at]);
    const rd_u64 rank = rd_rank_of(job.numbers, job.element, index);
    least = rd_min_u64(least, rank);
    greatest = rd_max_u64(greatest, rank);
  }
  job.extremes[sorter][0] = least;
  job.extremes[sorter][1] = greatest;
}

RD_OUTLINED void rd_pack_digits(rd_worker* worker RD_UNUSED, const void* captured,
                                int64_t begin RD_UNUSED, int64_t end RD_UNUSED, int64_t sorter) {
  const rd_ordering job = *(const rd_ordering*)captured;
  for (int64_t at = job.starts[sorter], stop = job.starts[sorter + 1]; at < stop; at++) {
    const int64_t index = job.is_first ? at : rd_index_in(&job, job.keys[at]);
    const rd_u64 digit = (rd_rank_of(job.numbers, job.element, index) - job.least) >> job.dropped;
    job.keys[at] = (rd_i64)(digit << job.index_bits) | index;
  }
}

// The first place from `at` on whose digit differs from the one before it, or else `end`.
RD_INLINE int64_t rd_end_of_tie(const rd_ordering* job, int64_t at, int64_t end) {
  while (at < end && (job->keys[at] ^ job->keys[at - 1]) >> job->index_bits == 0) {
    at++;
  }
  return at;
}

RD_OUTLINED void rd_order_indices(rd_worker* worker, rd_ordering job);

// Orders each run of keys with one digit by the bits that were dropped, and leaves only indices.
RD_OUTLINED void rd_settle_ties(rd_worker* worker, const void* captured, int64_t begin RD_UNUSED,
                                int64_t end RD_UNUSED, int64_t sorter) {
  const rd_ordering job = *(const rd_ordering*)captured;
  for (int64_t at = job.starts[sorter], stop = job.starts[sorter + 1]; at < stop;) {
    const int64_t next = job.dropped > 0 ? rd_end_of_tie(&job, at + 1, stop) : at + 1;
    if (next - at > 1) {
      rd_order_indices(worker, (rd_ordering){job.numbers, job.element, job.index_bits,
                                             job.keys + at, next - at, .is_first = false});
    } else {
      job.keys[at] = rd_index_in(&job, job.keys[at]);
    }
    at = next;
  }
}

// Makes the digits as long as a positive key has room for, within the range of the ranks.
RD_OUTLINED void rd_choose_digits(rd_worker* worker, rd_ordering* job) {
  rd_run_sorters(worker, rd_find_extremes, job, job->sorters);
  rd_u64 greatest = 0;
  job->least = UINT64_MAX;
  for (int sorter = 0; sorter < job->sorters; sorter++) {
    job->least = rd_min_u64(job->least, job->extremes[sorter][0]);
    greatest = rd_max_u64(greatest, job->extremes[sorter][1]);
  }
  const int range_bits = 64 - __builtin_clzll((greatest - job->least) | 1);
  job->dropped = rd_max_i32(0, range_bits + job->index_bits - 63);
}

RD_OUTLINED void rd_order_indices(rd_worker* worker, rd_ordering job) {
  int64_t starts[RD_MOST_SORTERS + 1];
  rd_u64 extremes[RD_MOST_SORTERS][2];
  job.starts = starts;
  job.extremes = extremes;
  job.sorters = rd_count_sorters(worker, job.count);
  for (int sorter = 0; sorter <= job.sorters; sorter++) {
    starts[sorter] = rd_share_start(job.count, sorter, job.sorters);
  }
  // A number of 32 bits is its own digit, unless there are billions.
  if (8 * rd_coding_of(job.element).size + job.index_bits > 63) {
    rd_choose_digits(worker, &job);
  }
  rd_run_sorters(worker, rd_pack_digits, &job, job.sorters);
  rd_sort_keys(worker, (char*)job.keys, job.count, rd_coding_of(RD_I64));
  // No run of ties may be split between two sorters.
  for (int sorter = 1; sorter < job.sorters && job.dropped > 0; sorter++) {
    starts[sorter] = rd_end_of_tie(&job, rd_max_i64(starts[sorter], starts[sorter - 1]), job.count);
  }
  rd_run_sorters(worker, rd_settle_ties, &job, job.sorters);
}

RD_API void rd_sort_order(rd_worker* worker, void* to, const void* from, int64_t count,
                          int64_t element) {
  const int index_bits = 64 - __builtin_clzll((rd_u64)count | 1);
  rd_order_indices(
      worker, (rd_ordering){from, (rd_element)element, index_bits, to, count, .is_first = true});
}
