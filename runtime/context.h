// The parts of a context, which the run-time system's own files share.
#pragma once

#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <time.h>

#include "api.h"
#include "core.h"
#include "values.h"

#define RD_PRIVATE static RD_UNUSED

struct futhark_context_config {
  bool profiling, logging;
  int threads;
  int64_t tuning[];
};

typedef struct {
  const char* name;
  int64_t microseconds;
} rd_event;

struct futhark_context {
  struct futhark_context_config* config;
  pthread_mutex_t lock;  // Held by each call of the API.
  char* error;
  FILE* log;
  bool profiling_paused;
  rd_event* events;
  size_t event_count;
  struct rd_pool* pool;  // Null until the first parallel region.
  int worker_count;
  rd_worker workers[];
};

static inline int64_t rd_microseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000;
}
