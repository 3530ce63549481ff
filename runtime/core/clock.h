// The time since some fixed moment. Both C99 and C++.
#pragma once

#include <stdint.h>
#include <time.h>

static inline int64_t rd_nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

static inline int64_t rd_microseconds(void) {
  return rd_nanoseconds() / 1000;
}
