// Counts what a real device would spend its time on. These are counts of a model, not timings.
//
// A *request* is one access in the source, by those threads of a warp that reach it in the same
// trips of the same loops. A *sector* is 32 aligned bytes of main memory. For each kernel:
//
//     transactions    the sectors of each request, added up
//     least_transactions   the same, if each request's bytes lay side by side
//     traffic         the sectors that move between memory and a cache, which starts empty
//     least_traffic   those that the distinct bytes which it reads and writes would fill
//     bank_conflicts  the extra turns that requests to shared memory take
//
// For the traffic, the warps of the resident blocks take turns at their requests. The cache drops
// the sector that was used longest ago. It has 256 KiB, which is about as much for each resident
// thread as an A100 has.
#pragma once

#include <cstddef>

#include "fibers.h"

namespace simulator::counts {

// These do nothing unless SIMULATED_COUNTS is set.

/// A buffer of no bytes has been freed.
void note_buffer(const void* start, std::size_t bytes);
void note_copy(const void* to, const void* from, std::size_t bytes);
/// The host hands the driver a launch, or a graph of several.
void note_submission(bool is_graph);
/// It counts only if a kernel has been launched since the last.
void note_wait();
void note_wait_for_all_streams();

void begin_launch(const Kernel& kernel, Grid grid, unsigned warp);
void note_access(const Machine& thread, const Access& access);
void end_block(unsigned block);
void end_launch();

/// Adds a line of JSON to the file, and starts again from nothing.
void report();

}  // namespace simulator::counts
