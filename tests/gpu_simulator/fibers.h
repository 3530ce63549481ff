#pragma once

#include <cstddef>

#include "machine.h"

namespace simulator {

struct Grid {
  unsigned blocks, threads;
  std::size_t dynamic_shared;
};

/// What kernels must call and read while `run_grid` runs them.
Machine& machine();

/// Runs a grid's threads as fibers, which take turns where one waits for another. A few blocks are
/// resident at once, and their shared memory starts as garbage. Gives null, or the rule that the
/// kernel broke.
const char* run_grid(const Kernel& kernel, Grid grid, unsigned warp, void** arguments);

}  // namespace simulator
