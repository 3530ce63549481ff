#pragma once

#include "loops/lower/gpu/nest.h"

namespace raido::loops::gpu {

/// Launches a block for each iteration of the nest. A block's threads all run the iteration's
/// scalar code, on the same values, so they take the same branches. They share what touches whole
/// arrays, between barriers, and keep those arrays in shared memory.
void launch_blocks(Host& host, const Nest& nest);

}  // namespace raido::loops::gpu
