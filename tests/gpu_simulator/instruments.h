// Tells the simulator of a kernel's accesses, for counts.h. The kernels are compiled as for
// ThreadSanitizer, which puts a call ahead of each access, and these functions take those calls.
#pragma once

#include "device.h"

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
#define SIMULATED_HOOK(name, kind, bytes)                                                          \
  extern "C" SIMULATED_UNWATCHED void name(const char* place) {                                    \
    simulated_machine->note({place, bytes, simulator::Access::kind, __builtin_return_address(0)}); \
  }
#define SIMULATED_HOOKS(bytes) \
  SIMULATED_HOOK(__tsan_read##bytes, Read, bytes) SIMULATED_HOOK(__tsan_write##bytes, Write, bytes)
SIMULATED_HOOKS(1)
SIMULATED_HOOKS(2)
SIMULATED_HOOKS(4)
SIMULATED_HOOKS(8)
SIMULATED_HOOKS(16)

// No instruction moves more than 16 bytes.
#define SIMULATED_RANGE_HOOK(name, kind)                                               \
  extern "C" SIMULATED_UNWATCHED void name(const char* place, unsigned long bytes) {   \
    for (unsigned long at = 0; at < bytes; at += 16) {                                 \
      simulated_machine->note({place + at, bytes - at < 16 ? bytes - at : 16,          \
                               simulator::Access::kind, __builtin_return_address(0)}); \
    }                                                                                  \
  }
SIMULATED_RANGE_HOOK(__tsan_read_range, Read)
SIMULATED_RANGE_HOOK(__tsan_write_range, Write)

extern "C" SIMULATED_UNWATCHED void __tsan_init() {}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace simulator {

/// Mixes the trips of a loop into the thread's `trips`. Threads run one after another, and that is
/// how the accesses which a warp would make together are matched.
class Trips {
 public:
  SIMULATED_UNWATCHED Trips() : outer_(*simulated_machine->trips) {}
  Trips(const Trips&) = delete;
  SIMULATED_UNWATCHED ~Trips() { *simulated_machine->trips = outer_; }

  SIMULATED_UNWATCHED bool is_new() { return !has_started_ && (has_started_ = true); }
  SIMULATED_UNWATCHED bool next() {
    *simulated_machine->trips = (outer_ + 1) * 0x9e3779b97f4a7c15 + ++count_;
    return true;
  }

 private:
  unsigned long long outer_;
  unsigned long long count_ = 0;
  bool has_started_ = false;
};

}  // namespace simulator

#define for(...)                                                    \
  for (simulator::Trips simulated_trips; simulated_trips.is_new();) \
    for (__VA_ARGS__)                                               \
      if (simulated_trips.next())
#define while(condition) for (; condition;)
