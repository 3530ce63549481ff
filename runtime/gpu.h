// What the host code of a GPU program needs from the run-time system.
//
// An array's block is an ordinary one with a device buffer attached, so both are cached together.
// The block's own bytes only stage transfers, and cost nothing until they are touched.
#pragma once

#include "core.h"
#include "gpu_status.h"

typedef rd_block* rd_memory;

typedef struct {
  const char* name;
  const char* location;
  bool accumulates;  // So it cannot simply be run again.
} rd_kernel;

typedef struct {
  const char* source;
  const rd_kernel* kernels;     // Ends with one that has no name.
  const char* const* failures;  // By number, with %d and %u for the values.
} rd_device_program;

RD_API const rd_device_program rd_the_device_program;

// A scalar, or with size 0 an rd_memory. A list ends with one that has no address.
typedef struct {
  const void* address;
  size_t size;
} rd_argument;

RD_API rd_memory rd_device_allocate(rd_worker* worker, int64_t elements, size_t element_size);

// The API's blocks are only borrowed, so that an error leaves their counts as they were.
RD_INLINE rd_memory rd_hold(rd_memory block) {
  return block->exported ? block : rd_retain(block);
}

RD_INLINE void rd_drop(rd_memory block) {
  if (block && !block->exported) {
    rd_release(block);
  }
}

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
// Finishes, and gives the host's copy of these bytes.
RD_API void* rd_fetch(rd_worker* worker, rd_memory block, int64_t offset, int64_t bytes);
RD_API void rd_send(rd_worker* worker, rd_memory block, int64_t offset, const void* data,
                    int64_t bytes);
RD_API void rd_device_copy(rd_worker* worker, rd_memory to, int64_t to_offset, rd_memory from,
                           int64_t from_offset, int64_t bytes);
// Reports a check of the host's, unless a kernel failed first.
RD_API void rd_gpu_fail(rd_worker* worker, int check, const int64_t* values)
    __attribute__((noreturn, cold));

// Queues a kernel, with no more than `blocks`. Each thread gets `slots` of heap; if that is -1,
// the kernel is tried with more and more until it fits.
RD_API void rd_launch(rd_worker* worker, int kernel, int64_t blocks, int64_t slots,
                      const rd_argument* arguments);

// A size may be nonsense where its allocation is in a branch that no thread takes.
RD_INLINE int64_t rd_more_slots(int64_t slots, int64_t count) {
  return count < RD_TOO_MANY ? slots + count : slots;
}

RD_API int64_t rd_blocks_for(rd_worker* worker, int64_t threads);
// How many elements of a segment one block should fold.
RD_API int64_t rd_chunk_size(rd_worker* worker, int64_t segments, int64_t width);

// Whether each block should fill its own copy of a histogram.
RD_INLINE bool rd_suits_block(int64_t bins, int64_t element_size, int64_t updates) {
  return bins * element_size <= RD_HISTOGRAM_BYTES && updates >= 4 * bins;
}

RD_API int64_t rd_histogram_blocks(rd_worker* worker, int64_t bins, int64_t updates);

RD_API bool rd_suits_tiles(rd_worker* worker, int64_t rows, int64_t columns);
// How many tiles cover this many rows, or columns.
RD_API int64_t rd_tiles_for(rd_worker* worker, int64_t size, bool are_rows);
