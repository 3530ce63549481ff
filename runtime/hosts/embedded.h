// The interface between a program that is loaded as a shared object and the library that loads it.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "runtime/threads/jobs.h"

// What a call may do with the memory of an argument.
typedef enum {
  RD_BORROW,  // Use it where it is. A result that is a part of it is copied.
  RD_SHARE,   // Use it where it is. A result may be a part of it.
  RD_COPY     // Work on a copy: the entry point consumes it, or it is not on the device.
} rd_access;

// A scalar, or a row-major array that is at `data` on the host or else in a device's `buffer`. In a
// call that `has_places`, a scalar is in memory too.
typedef struct {
  uint64_t scalar;
  int64_t* shape;
  void* data;
  uint64_t buffer, offset;
  rd_access access;  // Only for an argument.
  // A result either is the only holder of `block`, which the caller must `release`, or lies in the
  // memory of the argument numbered `lender`. In the first case `lender` is -1.
  void* block;
  int lender;
} rd_exchange;

typedef struct {
  int threads;         // 0 for every processor.
  const char* device;  // As for --device.
  void* queue;         // OpenCL's or Vulkan's, so that the programs on a device share buffers.
  rd_job_runner* shared_threads;  // May be null.
} rd_embedded_options;

typedef struct {
  const volatile int* stop;  // If it is not null, the call is cancelled once this is not 0.
  void* stream;              // CUDA's or HIP's, or null for the default one.
  // The program was compiled as an operator, and each result comes with its shape and its memory.
  bool has_places;
} rd_call_options;

// The only symbol that the shared object exports, as `raido_embedding`. A status is that of the C
// API, and an `error` is from `malloc`, or null if there was no memory for it.
typedef struct {
  // Gives a context, or null and the error.
  void* (*open)(const rd_embedded_options* options, char** error);
  void (*close)(void* context);
  // Takes the leaves of all the arguments in turn, and fills in those of the result. The caller
  // provides the memory that each result's `shape` points to.
  int (*call)(void* context, int entry, const rd_exchange* arguments, rd_exchange* results,
              const rd_call_options* options, char** error);
  void (*release)(void* context, void* block);
  // The memory that the allocator keeps for reuse, and a way to give it back to the system.
  uint64_t (*cached_bytes)(void* context);
  void (*clear_caches)(void* context);
  // Null on a CPU.
  const char* (*kernel_source)(void);
} rd_embedding;
