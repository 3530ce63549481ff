// What the host code of a GPU program needs from the run-time system.
//
// An array's `rd_block` is an ordinary one with a device buffer attached, so both are cached
// together. Its host bytes only stage transfers, and cost nothing until they are touched.
//
// A kernel cannot allocate. Arrays that a thread makes live in the *heap*, a buffer that each
// launch gets, with some 8-byte *slots* for each thread. Arrays that a block of threads makes live
// in its *pool* of shared memory. Kernels are queued and not awaited, so a failed check is only
// recorded (status.h), and is reported when the host next reads a result or waits.
#pragma once

#include "runtime/core/core.h"
#include "runtime/gpu/status.h"

typedef rd_block* rd_memory;

typedef struct {
  const char* name;
  const char* location;
  bool can_fail;
  bool is_numbered;  // It needs a new number for each launch.
} rd_kernel;

typedef struct {
  const char* source;
  const rd_kernel* kernels;     // Ends with one that has no name.
  const char* const* failures;  // The message of each check, with %d and %u for the values.
  bool uses_f64, uses_wide_atomics, uses_locks;
  int threads;  // In each block of an explicit kernel; 0 in any other program.
} rd_device_program;

RD_API const rd_device_program rd_the_device_program;

// An argument of a kernel: a scalar, or with size 0 an rd_memory. A list of them ends with one that
// has no address.
typedef struct {
  const void* address;
  size_t size;
} rd_argument;

RD_API rd_memory rd_device_allocate(rd_worker* worker, int64_t elements, size_t element_size);

// Takes a reference, which `rd_drop` releases. An exported block is only borrowed, so that an error
// leaves its count as it was.
RD_INLINE rd_memory rd_hold(rd_memory block) {
  return block->exported ? block : rd_retain(block);
}

RD_INLINE void rd_drop(rd_memory block) {
  if (block && !block->exported) {
    rd_release(block);
  }
}

// The offset in bytes of a leaf's elements in their buffer.
RD_INLINE int64_t rd_leaf_offset(const rd_leaf* leaf) {
  return (char*)leaf->data - (char*)rd_data(leaf->block);
}

// Gives a held block to the caller of an entry point.
RD_INLINE void rd_hand_over(rd_leaf* leaf, rd_memory block, int64_t offset) {
  leaf->block = block->exported ? rd_retain(block) : block;
  leaf->data = (char*)rd_data(block) + offset;
}

// Waits for the device, and leaves the entry point if a kernel has failed.
RD_API void rd_finish(rd_worker* worker);
// Ends an entry point with `rd_finish`, unless the caller is to use `futhark_context_sync`.
RD_API void rd_finish_call(rd_worker* worker);
// Reads bytes from the device, once the queued kernels have run, and gives the host's copy.
RD_API void* rd_fetch(rd_worker* worker, rd_memory block, int64_t offset, int64_t bytes);
// Queues a write of a table, which lasts as long as the program.
RD_API void rd_send(rd_worker* worker, rd_memory block, int64_t offset, const void* table,
                    int64_t bytes);
RD_API void rd_device_copy(rd_worker* worker, rd_memory to, int64_t to_offset, rd_memory from,
                           int64_t from_offset, int64_t bytes);
// Reports a check that failed on the host, unless a kernel failed first.
RD_API void rd_gpu_fail(rd_worker* worker, int check, const int64_t* values)
    __attribute__((noreturn, cold));

// The shape of a launch.
typedef struct {
  int64_t blocks;     // At most.
  int64_t threads;    // In a block; 0 for the usual number.
  int64_t pool;       // Bytes of shared memory for a block's arrays.
  int64_t slots;      // Of heap for each thread.
  int64_t mailboxes;  // More slots, through which a block's threads pass values.
  // If the threads work each on its own, so that a block may have any number of them: the most that
  // can have work. Otherwise 0.
  int64_t iterations;
} rd_grid;

RD_API void rd_launch(rd_worker* worker, int kernel, rd_grid grid, const rd_argument* arguments);
// Launches with more and more slots until the kernel fits. Each attempt finds the `updated` blocks,
// a list that ends with NULL, as they were before the first.
RD_API void rd_launch_until_fit(rd_worker* worker, int kernel, rd_grid grid,
                                const rd_argument* arguments, const rd_memory* updated);

// Launches a kernel for which `grid.slots` is an upper bound on the heap that a thread needs. A
// large bound may come from a size that no thread uses or that a check refuses, so in that case
// this falls back on `rd_launch_until_fit`.
RD_API void rd_launch_with_heap(rd_worker* worker, int kernel, rd_grid grid,
                                const rd_argument* arguments, const rd_memory* updated);

// A loop on the host that launches kernels calls the first of these in each trip, and the second
// afterwards. The driver may then start the launches of several trips together.
RD_API void rd_begin_trip(rd_worker* worker);
RD_API void rd_end_trips(rd_worker* worker);

// Adds an array of `count` slots to such a bound. An impossible count is ignored, since a size may
// be nonsense where its allocation is in a branch that no thread takes.
RD_INLINE int64_t rd_more_slots(int64_t slots, int64_t count) {
  return count < RD_TOO_MANY ? slots + count : slots;
}

// Whether the value reaches a threshold. Logs the question, for `raido autotune`.
RD_API bool rd_reaches(rd_worker* worker, const char* name, int64_t threshold, int64_t value);

RD_API int64_t rd_block_size(rd_worker* worker);
RD_API int64_t rd_resident_blocks(rd_worker* worker);
RD_API int64_t rd_processors(rd_worker* worker);
RD_API int64_t rd_pool_limit(rd_worker* worker);
RD_API int64_t rd_blocks_for(rd_worker* worker, int64_t elements, int64_t per_thread);

// Gives a board (device_cuda.h) on which each tile of a scan can publish this many scalars.
RD_API rd_memory rd_board(rd_worker* worker, int64_t tiles, int64_t scalars);

// Whether wide loads may start at this byte. Only for CUDA and HIP, where a buffer is an address.
RD_INLINE bool rd_is_aligned(rd_memory block, int64_t offset) {
  return (block->buffer + (uint64_t)offset) % 16 == 0;
}

// ---- Histograms. Threads update *copies* of the bins, to meet each other less often.

// How many passes over the updates it takes if each block has some of the bins in shared memory; 0
// if that does not pay. Unless it `may_repeat`, there is at most one.
RD_API int64_t rd_histogram_passes(rd_worker* worker, int64_t bins, int64_t bin_bytes,
                                   int64_t updates, bool may_repeat);
// How many copies of that many bins a block keeps.
RD_API int64_t rd_shared_copies(rd_worker* worker, int64_t bins, int64_t bin_bytes,
                                int64_t updates);
// How many copies to keep in the device's main memory instead. For 1, the result itself serves.
RD_API int64_t rd_global_copies(rd_worker* worker, int64_t bins, int64_t bin_bytes,
                                int64_t updates);
// How many blocks should fill copies in shared memory.
RD_API int64_t rd_histogram_blocks(rd_worker* worker, int64_t bins, int64_t updates);
