// The state of an open device. The functions of memory.h and commands.h work on it, and their
// caller must hold its lock. They report no errors: the first call that fails is recorded, and
// after that they do nothing.
#pragma once

#include <pthread.h>

#include "runtime/vulkan/traits.h"

enum {
  RD_VULKAN_SIZE_CLASSES = 11,  // Of small buffers, which double from 256 bytes.
  RD_VULKAN_MOST_READS = 16
};

// One allocation of the driver's, with a buffer over all of it.
typedef struct {
  rd_vk_handle buffer, memory;
  uint64_t address, bytes;
  int size_class;  // Of the small buffers that it is cut into; -1 if it is one large buffer.
  bool is_freed;   // It goes once the commands that may use it have run.
} rd_vulkan_arena;

typedef struct {
  uint64_t* addresses;
  size_t count, capacity;
} rd_vulkan_free_list;

// Commands that are submitted together, and the host's memory through which their data passes.
typedef struct {
  void* commands;
  rd_vk_handle fence;
  rd_vulkan_arena staging;
  char* staged;
  size_t staged_bytes;
  int command_count, read_count;
  bool is_submitted;
  struct {
    void* to;
    size_t from, bytes;
  } reads[RD_VULKAN_MOST_READS];
} rd_vulkan_batch;

typedef struct {
  rd_vk_calls calls;
  rd_vulkan_traits traits;
  pthread_mutex_t lock;
  const char* failed_call;
  int error;

  void *device, *queue;
  rd_vk_handle command_pool, layout;
  rd_vulkan_batch batches[2];  // One is filled while the other runs.
  int current;

  rd_vulkan_arena* arenas;  // In the order of their addresses.
  size_t arena_count, arena_capacity;
  uint64_t freed_bytes;
  rd_vulkan_free_list free_lists[RD_VULKAN_SIZE_CLASSES];
} rd_vulkan;

// Says whether nothing has failed.
RD_VULKAN bool rd_vulkan_note(rd_vulkan* vulkan, const char* call, int code) {
  if (code < 0 && !vulkan->failed_call) {
    vulkan->failed_call = call;
    vulkan->error = code;
  }
  return !vulkan->failed_call;
}

// Calls a function that gives a status, for the state `vulkan`.
#define RD_VK(name, ...) \
  rd_vulkan_note(vulkan, "vk" #name, vulkan->failed_call ? 0 : vulkan->calls.name(__VA_ARGS__))
