// What the GPU run-time system asks of a driver; cuda.c, hip.c, opencl.c and vulkan.c each
// implement it. The driver's library is loaded when a context is made, so a program is built
// without it. If the driver reports an error, a function jumps out through `rd_fail`, unless its
// comment says otherwise.
#pragma once

#include <dlfcn.h>

#include "runtime/gpu/gpu.h"
#include "runtime/threads/context.c"

typedef struct {
  void* function;
  int64_t slots;  // The slots of heap for each thread that were enough last time.
} rd_loaded_kernel;

// Where small reads arrive, so that a number and the kernels' status take only one wait.
typedef struct {
  char status[offsetof(rd_status, locks)];
  char value[256];
} rd_inbox;

struct rd_device {
  struct rd_driver* driver;
  char name[256];              // With whatever else decides how kernels are compiled.
  int64_t block_size, blocks;  // Threads in a block, and the blocks that fill the device.
  int64_t most_blocks;         // The most in a launch; with more work, each thread loops.
  int64_t merged_blocks;       // If over 1, a block of a large grid does the work of this many.
  int64_t most_threads;        // In a block.
  int64_t most_grid_threads;   // In a launch; 0 if there is no limit.
  int64_t memory;              // In bytes.
  int warp;                    // The threads that shuffles reach; 0 without those.
  int64_t processors;          // Multiprocessors, or compute units.
  int64_t pool_limit;          // The most bytes of shared memory for a block's arrays.
  bool caches_kernels;
  rd_loaded_kernel* kernels;
  rd_inbox* inbox;       // The driver's.
  rd_memory status;      // An rd_status.
  rd_memory board;       // For scans, or null; see device_cuda.h.
  uint32_t launches;     // Of scans, since the board was cleared.
  bool may_have_failed;  // A kernel that can fail was launched after the status was read.
};

typedef struct {
  char* bytes;  // From `malloc`, with a 0 after them.
  size_t size;
} rd_bytes_read;

// Chooses the device, and sets its name and limits.
RD_PRIVATE void rd_driver_open(rd_worker* worker, struct rd_device* device);
RD_PRIVATE void rd_driver_close(struct rd_device* device);
// Compiles and loads the kernels. If `wants_binary`, gives a binary that `rd_driver_load` accepts.
RD_PRIVATE rd_bytes_read rd_driver_compile(rd_worker* worker, const char* source,
                                           bool wants_binary);
// Loads compiled kernels. Gives false if the driver refuses the binary.
RD_PRIVATE bool rd_driver_load(rd_worker* worker, rd_bytes_read binary);
// Whether the loaded kernels were compiled for the device's block size.
RD_PRIVATE bool rd_driver_has_block_size(const struct rd_device* device);
RD_PRIVATE void* rd_driver_kernel(rd_worker* worker, const char* name);
// A kernel that needs many registers may allow fewer threads in a block than the device does.
RD_PRIVATE int64_t rd_driver_most_threads(rd_worker* worker, void* kernel);
RD_PRIVATE void rd_driver_unload(struct rd_device* device);
// Gives a buffer, or 0 if the device is full.
RD_PRIVATE uint64_t rd_driver_allocate(rd_worker* worker, size_t bytes);
RD_PRIVATE void rd_driver_free(struct rd_device* device, uint64_t buffer);
// These two may use the host's memory until the next wait.
RD_PRIVATE void rd_driver_queue_write(rd_worker* worker, uint64_t buffer, size_t offset,
                                      const void* data, size_t bytes);
RD_PRIVATE void rd_driver_queue_read(rd_worker* worker, uint64_t buffer, size_t offset, void* data,
                                     size_t bytes);
RD_PRIVATE void rd_driver_clear(rd_worker* worker, uint64_t buffer, size_t bytes);
RD_PRIVATE void rd_driver_copy(rd_worker* worker, uint64_t to, size_t to_offset, uint64_t from,
                               size_t from_offset, size_t bytes);
RD_PRIVATE void rd_driver_launch(rd_worker* worker, void* kernel, rd_grid grid,
                                 const rd_argument* arguments, int count);
RD_PRIVATE void rd_driver_wait(rd_worker* worker);

// These two return when the data has moved.
RD_PRIVATE void rd_driver_write(rd_worker* worker, uint64_t buffer, size_t offset, const void* data,
                                size_t bytes) {
  rd_driver_queue_write(worker, buffer, offset, data, bytes);
  rd_driver_wait(worker);
}

RD_PRIVATE void rd_driver_read(rd_worker* worker, uint64_t buffer, size_t offset, void* data,
                               size_t bytes) {
  rd_driver_queue_read(worker, buffer, offset, data, bytes);
  rd_driver_wait(worker);
}

// The name of the kernel with which device.h marks a binary for the device's block size.
RD_PRIVATE void rd_block_size_mark(const struct rd_device* device, char name[40]) {
  snprintf(name, 40, "rd_block_size_%" PRId64, device->block_size);
}

// Gives zeroed host memory with one byte to spare, or fails.
RD_PRIVATE void* rd_checked_memory(rd_worker* worker, size_t bytes) {
  void* memory = calloc(1, bytes + 1);
  if (!memory) {
    rd_out_of_memory(worker, bytes);
  }
  return memory;
}

RD_PRIVATE void* rd_symbol(rd_worker* worker, void* library, const char* name) {
  void* symbol = dlsym(library, name);
  if (!symbol) {
    rd_fail(worker, "The GPU driver has no function %s; install a newer one.\n", name);
  }
  return symbol;
}

// Whether the user's choice `wanted` matches a device's or platform's name. Null matches any; `#k`
// matches the k-th name that is tested, which `asked` counts; other text matches a name that
// contains it.
RD_PRIVATE bool rd_is_chosen(const char* wanted, const char* name, int* asked) {
  return !wanted ||
         (wanted[0] == '#' ? atoi(wanted + 1) == (*asked)++ : strstr(name, wanted) != NULL);
}
