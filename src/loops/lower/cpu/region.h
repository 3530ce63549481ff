#pragma once

#include "loops/lower/cpu/sweep.h"

namespace raido::loops::cpu {

/// Shares a whole SOAC among threads, and leaves its results in the sweep's sinks.
///
/// The run-time system calls a task on chunks of the iterations, and each chunk has *slots* for its
/// results. Reductions and histograms merge them pairwise. Scans and filters pass a carry from each
/// chunk to the next, so they read their input from memory once.
void lower_region(Lowering& lowering, Processor& site, Sweep& whole);

}  // namespace raido::loops::cpu
