// What generated code needs from the run-time system: memory, errors, parallel regions, copies, and
// the tables that describe a program. This is the place to start reading the run-time system.
//
// An entry point runs on a *worker*, which is one thread's state. It keeps arrays in
// reference-counted *blocks*, and shares a loop among threads by cutting it into *chunks*. A failed
// check jumps straight out of it, through `rd_fail`.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "runtime/core/elements.h"
#include "runtime/core/scalar.h"

// With RD_LINKED, the program links with a run-time system that was compiled once. Otherwise the
// run-time system is in the same file, and only the C API is visible outside.
#ifdef RD_LINKED
#define RD_API extern
#define RD_DATA
#else
#define RD_API static __attribute__((unused))
#define RD_DATA static
#endif

#define RD_INLINE static inline __attribute__((always_inline, unused))
#define RD_UNUSED __attribute__((unused))
#define RD_UNROLL_SHORT _Pragma("GCC unroll 4")
#define RD_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define rd_unlikely RD_UNLIKELY

typedef struct rd_block rd_block;
typedef struct rd_worker rd_worker;

typedef union {
  rd_i8 as_i8;
  rd_i16 as_i16;
  rd_i32 as_i32;
  rd_i64 as_i64;
  rd_u8 as_u8;
  rd_u16 as_u16;
  rd_u32 as_u32;
  rd_u64 as_u64;
  rd_f16 as_f16;
  rd_f32 as_f32;
  rd_f64 as_f64;
  rd_bool as_bool;
} rd_scalar;

// ---- Workers

// A small block has one of these size classes, which double from 64 bytes to RD_SMALL_BYTES.
enum { RD_SMALL_CLASSES = 12, RD_SMALL_BYTES = 64 << (RD_SMALL_CLASSES - 1) };

// One thread's state. Worker 0 is whichever thread calls into the context.
struct rd_worker {
  rd_block* free[RD_SMALL_CLASSES];  // A list of free small blocks for each size class.
  int threads;               // How many it may share work among: 1 inside a parallel region.
  void* constants;           // The program's top-level values, which all workers share.
  const int64_t* tuning;     // Negative where a parameter is not set.
  const volatile int* stop;  // The call is cancelled once this is not 0.
  uintptr_t stack_limit;     // Recursion fails when the stack grows below this address.
  int safe_calls;            // In WebAssembly, how many more the engine's stack has room for.

  struct futhark_context* context;
  // Each block that this worker has taken from the system is on one of these two lists. `known` has
  // the blocks that generated code may hold, so clean-up after an error looks at no others.
  // `shelved` has the rest: those that are exported, spare or cached.
  rd_block *known, *shelved;
  rd_block* spare[RD_SMALL_CLASSES];  // Free small blocks that only the slow path hands out.
  rd_block* free_large;               // The cache of large blocks, the latest to be released first.
  size_t live_bytes, peak_bytes, cached_bytes;  // Of large blocks.
  size_t small_bytes;                           // Of small blocks, whether in use or free.
  size_t most_bytes;                            // The peak of `live_bytes + small_bytes`.
  void* escape;                                 // The jmp_buf that an error returns to.
  char* error;
  int status;
  char padding[128];  // Keeps the next worker off this one's cache lines.
};

// The program's top-level values.
#define RD_GLOBALS ((struct rd_constants*)worker->constants)
#define rd_tuning(worker, number) ((worker)->tuning[number])
#define rd_free_threads(worker) ((int64_t)(worker)->threads)

// ---- Errors

// Reports an error, and jumps out of the entry point. In `format`, %s takes a string; %d, %u and %b
// take an int64_t and print it as signed, unsigned or a boolean; %h, %f and %g take a double and
// print it as an f16, f32 or f64.
RD_API void rd_fail(rd_worker* worker, const char* format, ...) __attribute__((noreturn, cold));

// Prints part of a trace: `text`, then a row-major value if there is `data`.
RD_API void rd_trace(rd_worker* worker, const char* text, rd_element element, int rank,
                     const int64_t* shape, const void* data);

#ifndef __wasm__
// Fails with `message` if recursion has nearly used up the stack.
RD_INLINE void rd_check_stack(rd_worker* worker, const char* message) {
  if (RD_UNLIKELY((uintptr_t)__builtin_frame_address(0) < worker->stack_limit)) {
    rd_fail(worker, "%s", message);
  }
}
#else
// WebAssembly has two stacks. The one in memory holds only what has an address. Calls are on the
// engine's, whose size is unknown, so it is probed whenever recursion goes RD_SAFE_CALLS deeper.
enum { RD_SAFE_CALLS = 64 };
RD_API void rd_probe_stack(rd_worker* worker, const char* message);

RD_INLINE rd_worker* rd_descend(rd_worker* worker, const char* message) {
  if (RD_UNLIKELY(--worker->safe_calls < 0 ||
                  (uintptr_t)__builtin_frame_address(0) < worker->stack_limit)) {
    rd_probe_stack(worker, message);
  }
  return worker;
}

RD_INLINE void rd_ascend(rd_worker** worker) {
  (*worker)->safe_calls += (*worker)->safe_calls < RD_SAFE_CALLS;
}

#define rd_check_stack(worker, message) \
  rd_worker* rd_until_return __attribute__((cleanup(rd_ascend))) = rd_descend(worker, message)
#endif

RD_API void rd_abandon_call(rd_worker* worker) __attribute__((noreturn, cold));

// Jumps out of the entry point if the call has been cancelled. The load is volatile, since GCC
// would move nothing past an atomic one.
RD_INLINE void rd_poll(rd_worker* worker) {
  if (RD_UNLIKELY(*worker->stop)) {
    rd_abandon_call(worker);
  }
}

// ---- Profiles

// With RD_TIME_LINES defined, a profile has the time of each outermost array operation or loop.
RD_API void rd_enter_line(rd_worker* worker);
RD_API void rd_leave_line(rd_worker* worker, const char* name, const char* location);
#ifdef RD_TIME_LINES
#define rd_begin_timing(worker) rd_enter_line(worker)
#define rd_end_timing(worker, name, location) rd_leave_line(worker, name, location)
#else
#define rd_begin_timing(worker) (void)0
#define rd_end_timing(worker, name, location) (void)0
#endif

// ---- Memory

// The header of an allocation, whose data follows. The count of references is not atomic, so only
// one thread at a time may change it. Other threads borrow the data, and hold a null block.
struct rd_block {
  int64_t references;
  rd_block** home;  // The free list that a small block returns to; null for a large one.
  rd_block* next_free;
  rd_worker* owner;
  rd_block *next_known, **link;  // In the owner's `known` or `shelved`. `*link` is this block.
  size_t capacity;
  uint32_t offset;  // From the start of its mapping, if it has one.
  bool exported;    // Held by the API or as a constant, so it survives an error.
#ifdef RD_GPU
  uint64_t buffer;  // On the device, or 0.
#endif
};

enum { RD_HEADER_BYTES = (sizeof(rd_block) + 63) / 64 * 64 };

RD_API rd_block* rd_allocate_slowly(rd_worker* worker, uint64_t bytes);
RD_API void rd_release_large(rd_block* block);

// Gives bytes * count, or UINT64_MAX if that overflows, so that the allocation fails.
RD_INLINE uint64_t rd_bytes(uint64_t bytes, int64_t count) {
#ifdef __wasm__
  // Here the general test is a call.
  if ((bytes | (uint64_t)count) >> 32 == 0) {
    return bytes * (uint64_t)count;
  }
#endif
  return __builtin_mul_overflow(bytes, (uint64_t)count, &bytes) ? UINT64_MAX : bytes;
}

// The first size class that holds this many bytes: 0 for up to 64, 1 for up to 128, and so on.
RD_INLINE int rd_size_class(uint64_t bytes) {
  return 58 - __builtin_clzll((bytes - (bytes != 0)) | 63);
}

// Gives a block with one reference, or fails. The common case only pops a free list.
RD_INLINE rd_block* rd_allocate(rd_worker* worker, uint64_t bytes) {
  rd_block* block;
  if (RD_UNLIKELY(bytes > RD_SMALL_BYTES || !(block = worker->free[rd_size_class(bytes)]))) {
    return rd_allocate_slowly(worker, bytes);
  }
  worker->free[rd_size_class(bytes)] = block->next_free;
  block->references = 1;
  return block;
}

RD_INLINE void* rd_data(rd_block* block) {
  return (char*)block + RD_HEADER_BYTES;
}

RD_INLINE rd_block* rd_retain(rd_block* block) {
  if (block) {
    block->references++;
  }
  return block;
}

static inline RD_UNUSED void rd_release(rd_block* block) {
  if (block && --block->references == 0) {
    if (RD_UNLIKELY(!block->home)) {
      rd_release_large(block);
    } else {
      block->next_free = *block->home;
      *block->home = block;
    }
  }
}

// Whether an array is too large to stay in the cache, and is best written with streaming stores,
// which bypass it.
RD_INLINE bool rd_exceeds_cache(uint64_t bytes) {
  return bytes >= (uint64_t)24 << 20;
}

// Asks for the memory that lies `bytes` after `start` to be brought into the cache. It need not
// exist.
RD_INLINE void rd_prefetch(const void* start, int64_t bytes) {
  __builtin_prefetch((const void*)((uintptr_t)start + (uintptr_t)bytes));
}

// A buffer that grows as bytes are appended. One that is all zeros is empty.
typedef struct {
  rd_block* block;
  uint64_t size;
} rd_pile;

// A place for a pile or a scalar, such as one that a chunk of a parallel region leaves for others.
typedef union {
  rd_pile pile;
  rd_scalar scalar;
} rd_slot;

#define rd_slot_scalar(slots, number) ((void*)&(slots)[number].scalar)

// Appends `bytes` unset bytes to the pile in a slot, and gives their address. The earlier ones may
// move.
RD_API void* rd_extend_pile(rd_worker* worker, rd_slot* slots, int64_t number, uint64_t bytes);
// Concatenates and releases `count` piles, whose slots lie `stride` apart from `first` on.
RD_API rd_block* rd_join_piles(rd_worker* worker, rd_slot* slots, int64_t first, int64_t count,
                               int64_t stride);

// ---- Copies

RD_API void rd_copy_large(rd_worker* worker, void* to, const void* from, uint64_t bytes);

RD_INLINE void rd_copy_bytes(rd_worker* worker, void* to, const void* from, uint64_t bytes) {
  if (RD_UNLIKELY(bytes > 1 << 18)) {
    rd_copy_large(worker, to, from, bytes);
  } else {
    __builtin_memmove(to, from, bytes);
  }
}

// Copies between any two layouts. Each of the `dimensions` is a size, a stride in `to` and a stride
// in `from`, all in elements. The copy may reorder and change them.
RD_API void rd_copy(rd_worker* worker, void* to, const void* from, size_t element_size, int rank,
                    int64_t (*dimensions)[3]);
#define rd_copy_strided(worker, to, from, element_size, rank, dimensions) \
  rd_copy(worker, to, from, element_size, rank, (int64_t(*)[3])(dimensions))

// to[column * to_stride + row] = from[row * from_stride + column]
RD_API void rd_transpose(void* to, int64_t to_stride, const void* from, int64_t from_stride,
                         int64_t rows, int64_t columns, size_t element_size);

// Writes the numbers in ascending order, or their indices in that order. `element` is their type.
#ifdef RD_LINKED
RD_API void rd_sort(rd_worker* worker, void* to, const void* from, int64_t count, int64_t element);
RD_API void rd_sort_order(rd_worker* worker, void* to, const void* from, int64_t count,
                          int64_t element);
#endif

// Stores `next` if the place still holds the bits of `*old`, and otherwise sets `*old` to what it
// holds. Says whether it stored.
#define rd_exchange(type, place, old, next) \
  __atomic_compare_exchange(place, old, &(type){next}, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED)

// ---- Parallel regions
//
// A *region* is one run of a loop that threads may share. Generated code puts the loop in an
// `rd_task`, and its free variables in a struct:
//
//     rd_run(worker, task, &captured, rd_plan(worker, width, 1, work, 0, RD_BALANCED));

// Runs one chunk, which is the iterations from `begin` below `end`. Chunks are numbered from 0.
typedef void rd_task(rd_worker* worker, const void* captured, int64_t begin, int64_t end,
                     int64_t chunk);

#define RD_TASK RD_FUNCTION __attribute__((noinline))

typedef enum {
  RD_BALANCED,  // Many chunks, in any order.
  RD_FEW,       // A chunk for each thread, since each has a large state.
  RD_ORDERED    // Chunks that fit the cache, started in order so that each may await the last.
} rd_sharing;

// How a region's iterations are cut up. Only the last chunk may be shorter than `chunk_size`.
typedef struct {
  int64_t width, chunks, chunk_size;
  bool ordered;  // Chunks must be started in order.
} rd_split;

// Work, in estimated cycles, below which waking other threads costs more than it saves.
// Tests lower it, to put small inputs through the threads.
#ifndef RD_WORTH_SHARING
#define RD_WORTH_SHARING 12000.0f
#endif

RD_API rd_split rd_split_work(rd_worker* worker, int64_t width, int64_t granule, float work,
                              float inner_work, rd_sharing sharing);

// Divides `width` iterations, which cost `work` cycles in all, into chunks that are multiples of
// `granule`. `inner_work` is the cost of the largest parallel operation in one iteration. If that
// is large and the width is small, there is one chunk, so that the inner operation gets the
// threads.
RD_INLINE rd_split rd_plan(rd_worker* worker, int64_t width, int64_t granule, float work,
                           float inner_work, rd_sharing sharing) {
  if (worker->threads == 1 || work < RD_WORTH_SHARING) {
    const rd_split whole = {width, 1, width, false};
    return whole;
  }
  return rd_split_work(worker, width, granule, work, inner_work, sharing);
}

#define rd_chunks(split) ((split).chunks)

// Gives `count` zeroed slots, which are valid until the next region.
RD_API rd_slot* rd_slots(rd_worker* worker, int64_t count);

// Gives `count` zeroed slots for each chunk. A lone chunk has the caller's `own`.
RD_INLINE rd_slot* rd_slots_for(rd_worker* worker, rd_slot* own, int64_t chunks, int64_t count) {
  return chunks == 1 ? own : rd_slots(worker, chunks * count);
}

// Runs the chunks on the thread pool. Returns when all are done, or passes on a chunk's error.
RD_API void rd_share(rd_worker* worker, rd_task* task, const void* captured, const rd_split* split);

RD_INLINE void rd_run(rd_worker* worker, rd_task* task, const void* captured, rd_split split) {
  if (split.chunks == 1) {
    task(worker, captured, 0, split.width, 0);
  } else {
    const rd_split shared = split;
    rd_share(worker, task, captured, &shared);
  }
}

// The same as the functions without `cold` in their names, but not inlined; see cold.c.
RD_API rd_block* rd_cold_allocate(rd_worker* worker, uint64_t bytes);
RD_API void rd_cold_release(rd_block* block);
RD_API rd_split rd_cold_plan(rd_worker* worker, int64_t width, int64_t granule, float work,
                             float inner_work, rd_sharing sharing);
RD_API void rd_cold_run(rd_worker* worker, rd_task* task, const void* captured, rd_split split);

// In an ordered region, such as a scan's, a chunk publishes numbered stages, counted from 1.
// `rd_await` waits until the chunk before this one has published `stage`.
RD_API void rd_await(rd_worker* worker, int64_t chunk, int stage);
RD_API void rd_publish(rd_worker* worker, int64_t chunk, int stage);

// The chunks' results are merged in a binary tree, each pair by whichever thread finishes its half
// last. A chunk that is done starts with {chunk, 0, 1}. While `rd_next_merge` gives true, it merges
// the result of chunk `merge[1]` into that of chunk `merge[0]`.
RD_API bool rd_next_merge(rd_worker* worker, int64_t merge[3]);

// Whether threads should update one histogram together, rather than each fill and merge its own.
RD_INLINE bool rd_is_too_large_to_copy(rd_worker* worker, uint64_t bytes, float work) {
  return (float)bytes * (float)worker->threads > 2 * work;
}

// The work of a region of `width` updates to a histogram, or 0 if one thread is quicker. An update
// to a shared histogram costs about a hundred cycles, as it cannot overlap the next one's miss.
// That cost is given in terms of RD_WORTH_SHARING, so that tests which lower that share histograms
// too.
RD_INLINE float rd_histogram_work(rd_worker* worker, uint64_t bytes, float work, int64_t width) {
  const float contention = (float)width * (RD_WORTH_SHARING / 120);
  const bool gains = work * (float)(worker->threads - 1) > contention;
  return gains || !rd_is_too_large_to_copy(worker, bytes, work) ? work : 0;
}

// Private copies of an array for the chunks after the first, on cache lines of their own.
RD_INLINE rd_block* rd_private_copies(rd_worker* worker, uint64_t bytes, int64_t chunks) {
  return chunks > 1 ? rd_allocate(worker, rd_bytes((bytes | 127) + 129, chunks - 1)) : NULL;
}

// The array that a chunk updates: `first` for chunk 0, and otherwise its own copy.
RD_INLINE void* rd_private_copy(void* first, rd_block* copies, uint64_t bytes, int64_t chunk) {
  return chunk > 0 ? (char*)rd_data(copies) + ((bytes | 127) + 129) * (uint64_t)(chunk - 1) : first;
}

// Takes the spin lock that guards an element of an accumulator that several threads update.
RD_API int* rd_lock(rd_worker* worker, const void* address);

RD_INLINE void rd_unlock(int* lock) {
  __atomic_store_n(lock, 0, __ATOMIC_RELEASE);
}

// ---- Filters
//
// A filter writes the rows that it keeps into a block, its *room*, which grows when it may run out.
// filter.c explains the policy.

// The iterations of a filter between two checks of its room. Tests lower it.
#ifndef RD_STRETCH
#define RD_STRETCH 65536
#endif

RD_API rd_block* rd_first_room(rd_worker* worker, uint64_t most);
// Releases `room`, and gives a block of `bytes` that starts with its first `used` bytes.
RD_API rd_block* rd_move_rows(rd_worker* worker, rd_block* room, uint64_t used, uint64_t bytes);

// A room has a vector's bytes to spare, so that the last rows can be stored as a whole one.
RD_INLINE uint64_t rd_with_slack(uint64_t bytes) {
  return rd_max_u64(bytes, bytes + 64);
}

// A block for rows that take `most` bytes if all are kept.
RD_INLINE rd_block* rd_open_room(rd_worker* worker, uint64_t most) {
  most = rd_with_slack(most);
  return most <= 256 ? rd_allocate(worker, most) : rd_first_room(worker, most);
}

RD_INLINE rd_block* rd_ensure_room(rd_worker* worker, rd_block* room, uint64_t used,
                                   uint64_t needed) {
  needed = rd_with_slack(needed);
  if (RD_UNLIKELY(needed > room->capacity)) {
    return rd_move_rows(worker, room, used, rd_max_u64(needed, 2 * used));
  }
  return room;
}

// Gives the filter's result. It moves to a smaller block only if it fills under a sixteenth of its
// room, where the copy costs little beside the filter itself.
RD_INLINE rd_block* rd_close_room(rd_worker* worker, rd_block* room, uint64_t used) {
  return room->capacity / 16 > used + 256 ? rd_move_rows(worker, room, used, used) : room;
}

// Copies a chunk's rows from `own` to `offset` in the result `whole`, and releases `own`. Rows that
// do not fit are left as a pile in the chunk's slot. A lone chunk leaves its room there as it is.
RD_API void rd_hand_in_rows(rd_worker* worker, rd_slot* slots, int64_t number, int64_t chunks,
                            rd_block* whole, uint64_t offset, rd_block* own, uint64_t bytes);
// Gives the whole result, of `bytes`. If piles were left, it grows `whole` and appends them. The
// chunks' slots lie `stride` apart from `first` on.
RD_API rd_block* rd_gather_rows(rd_worker* worker, const rd_slot* slots, int64_t first,
                                int64_t chunks, int64_t stride, rd_block* whole, uint64_t bytes);

// ---- The program
//
// Generated code ends with tables of its types and entry points, which drive the code in hosts/ and
// values/. A value that crosses the API is an *object*, and is flattened to *leaves*:
//
//     (f32, [n](i32, bool))   has the leaves   f32, [n]i32, [n]bool

// One scalar or row-major array of an object.
typedef struct {
  rd_block* block;  // Holds the elements. Null for a scalar, or if they are borrowed.
  void* data;
  int64_t* shape;
  rd_scalar scalar;
} rd_leaf;

typedef struct {
  rd_element element;
  int rank;
} rd_leaf_type;

// RD_PRIMITIVE covers scalars and arrays of scalars; RD_ARRAY is an array of anything else. The
// first leaf of a sum is its tag.
typedef enum { RD_PRIMITIVE, RD_RECORD, RD_SUM, RD_ARRAY, RD_ABSTRACT } rd_kind;

// A field of a record or of an array of records, or one value of a sum's payload.
typedef struct {
  const char* label;
  int type, first_leaf, variant;  // `variant` is 0 except in a sum.
} rd_member;

// Types refer to each other by their place in the program's table, which starts with the scalars.
typedef struct {
  const char* name;
  rd_kind kind;
  int rank, element_type;  // Of an array, whether primitive or not.
  int leaf_count;
  const rd_leaf_type* leaves;
  int member_count;
  const rd_member* members;
  const char* const* variants;  // Ends with null.
} rd_type;

typedef struct rd_object {
  const rd_type* type;
  struct rd_object *next, **link;  // Among its context's objects, unless it is a scalar.
  rd_leaf leaves[];
} rd_object;

#define rd_argument_leaf(in, position, number) (&(in)[position]->leaves[number])
#define rd_result_leaf(out, number) (&(out)[number])
#define rd_leaf_scalar(leaf) ((void*)&(leaf)->scalar)
#define rd_leaf_shape(leaf) ((leaf)->shape)
#define rd_leaf_data(leaf) ((leaf)->data)
#define rd_leaf_block(leaf) ((leaf)->block)

RD_INLINE void rd_give_array(rd_leaf* leaf, rd_block* block, void* data) {
  leaf->block = block;
  leaf->data = data;
}

// Fails unless the place that the caller has offered for a result has this size.
RD_API void rd_expect_size(rd_worker* worker, const rd_leaf* place, int64_t dimension,
                           int64_t size);

typedef struct {
  int type;
  bool unique;
  const char* name;
} rd_parameter;

// An entry point. `function` takes an object for each parameter, and fills in the result's leaves.
typedef struct {
  const char* name;
  void (*function)(rd_worker* worker, rd_leaf* out, rd_object* const* in);
  int parameter_count;
  const rd_parameter* parameters;  // Then the result.
  const char* attributes;          // A line each.
} rd_entry;

typedef struct {
  bool threaded, recursive;
  size_t constants_size;
  void (*initialise)(rd_worker* worker);  // Computes the constants.
  const rd_type* types;                   // Ends with one that has no name.
  const rd_entry* entries;                // Likewise.
  const char* const* tuning_names;        // Ends with null.
} rd_program;

RD_API const rd_program rd_the_program;
