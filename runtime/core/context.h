// The definitions of a context and its configuration, which the C API leaves opaque. The run-time
// system's own files share them; generated code sees only core.h.
#pragma once

#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>

#include "runtime/core/api.h"
#include "runtime/core/clock.h"
#include "runtime/core/core.h"
#include "runtime/core/features.h"
#include "runtime/core/values.h"
#include "runtime/threads/jobs.h"

// Marks a function that generated code does not call, and that a program may leave unused.
#define RD_PRIVATE static RD_UNUSED

// How to choose a GPU and build its kernels. The strings are from `malloc`, or null.
typedef struct {
  char *name, *platform, *cache_file;
  char* options;                            // For the kernel compiler, a line each.
  char *program, *binary_from, *binary_to;  // The kernels' source, and paths for their binary.
  int block_size, blocks;
  bool lists_devices, asks_for_device, is_embedded;
  bool borrows_raw_data;  // `futhark_new_raw_*` uses the caller's buffer, not a copy.
  void* queue;  // An OpenCL queue or an `rd_vulkan` of the caller's, which decides the device.
} rd_device_config;

struct futhark_context_config {
  rd_device_config device;
  bool profiling, logging;
  int threads;
  rd_job_runner* shared_threads;  // If it is null, a context starts threads of its own.
  int64_t tuning[];  // A value for each tuning parameter; negative where it is not set.
};

// An entry of the profile: a call of an entry point, a kernel, or a line of CPU code.
typedef struct {
  const char *name, *location;
  int64_t start;  // In microseconds.
  int64_t nanoseconds;
  int64_t count;  // How many runs the time is the total of.
} rd_event;

struct futhark_context {
  struct futhark_context_config* config;
  pthread_mutex_t lock;  // Held by each call of the API.
  char* error;
  FILE* log;
  int is_cancelled;    // The running call should stop. Any thread or signal handler may set it.
  void* stream;        // CUDA's or HIP's, for the running call; null for the default one.
  rd_object* objects;  // Those that the caller has not freed go with the context.
  bool profiling_paused;
  bool leaves_device_running;  // In this call. A later wait reports the failure of a kernel.
  rd_event* events;
  size_t event_count, event_capacity, first_event_of_call;
  int open_lines;
  int64_t line_start;
  struct rd_pool* pool;      // Null until the first parallel region.
  struct rd_device* device;  // Null without a GPU.

  struct futhark_context *next, **link;  // Among the contexts of the process.
  bool is_lost;                          // In a fork, as forks.c explains.

  int worker_count;
  rd_worker workers[];
};

RD_INLINE int rd_move_on_host(void* place, void* data, uint64_t bytes, bool to_place) {
  if (bytes > 0 && place != data) {
    memmove(to_place ? place : data, to_place ? data : place, bytes);
  }
  return 0;
}

// With a GPU, an array's elements live in a buffer on the device, and its block's own bytes only
// stage transfers. `rd_move` copies between the host's `data` and the elements that a `place` among
// those bytes stands for, and gives the status. To stage them, `data` is the place itself. Without
// a GPU, the others do nothing.
#ifdef RD_GPU
RD_PRIVATE void rd_open_device(rd_worker* worker);
RD_PRIVATE void rd_close_device(struct futhark_context* ctx);
RD_PRIVATE void rd_wait_for_device(rd_worker* worker);
RD_PRIVATE int rd_earliest_error(rd_worker* worker, int status);
RD_PRIVATE void rd_attach_buffer(rd_worker* worker, rd_block* block);
RD_PRIVATE void rd_detach_buffer(rd_block* block);
RD_PRIVATE int rd_move(rd_block* block, void* place, void* data, uint64_t bytes, bool to_device);
#else
#define rd_open_device(worker) (void)0
#define rd_close_device(ctx) (void)0
#define rd_wait_for_device(worker) (void)0
#define rd_earliest_error(worker, status) (status)
#define rd_attach_buffer(worker, block) (void)0
#define rd_detach_buffer(block) (void)0
#define rd_move(block, place, data, bytes, to_device) rd_move_on_host(place, data, bytes, to_device)
#endif
