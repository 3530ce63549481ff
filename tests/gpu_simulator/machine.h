// What the simulated driver and the kernels that it loads know of each other. Each compilation of
// kernels reads this file, so it includes nothing.
#pragma once

namespace simulator {

struct Dimension {
  unsigned x;
};

struct Access {
  enum Kind : unsigned char { Read, Write, Atomic };

  const char* place;
  unsigned long size;
  Kind kind;
  const void* instruction;
};

/// The running thread's view of the device.
struct Machine {
  Dimension thread, block, threads, blocks;
  unsigned warp;
  void* dynamic_shared;
  unsigned long long* trips;  ///< See instruments.h.

  /// Waits for all the threads of the block.
  void (*barrier)();
  /// Waits for all the threads of the warp, and gives what each of them offered.
  const unsigned long long* (*exchange)(unsigned long long offer);
  void (*let_other_threads_run)();
  void (*let_other_blocks_run)();
  void (*note)(const Access& access);
};

struct Bytes {
  char *begin, *end;
};

struct Kernel {
  const char* name;
  void (*run)(void** arguments);
  unsigned argument_count;
  const unsigned char* argument_sizes;
  unsigned most_threads;  ///< From its launch bounds.
  /// Its own shared variables, and those of the functions that any kernel may call.
  Bytes shared[2];
};

}  // namespace simulator
