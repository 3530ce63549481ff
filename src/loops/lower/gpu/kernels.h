#pragma once

// The parallel algorithms for a nest that the host starts. Each has a file of its own.

#include "loops/lower/gpu/nest.h"

namespace raido::loops::gpu {

/// For a nest that only collects and accumulates: a thread takes each element.
void launch_map(Host& host, Nest& nest);

/// The same, where the nest's reads are transposed through tiles in shared memory.
void launch_transposed(Host& host, const Nest& nest);

/// For a contraction: a block computes a tile of results, several in each thread's registers, and
/// loads each value that they share once, into shared memory.
void launch_tiles(Host& host, const Nest& nest);

/// For reductions and scans. A segment is cut into *chunks*, a block to a chunk: one kernel folds
/// each chunk, and another folds those totals or scans on from them.
void launch_chunked_fold(Host& host, const Nest& nest);

/// Whether a nest that reduces or scans suits `launch_short_folds`, in which a part of a warp takes
/// each segment.
Expression has_short_segments(const Nest& nest);
void launch_short_folds(Host& host, const Nest& nest);

/// For a scan of one segment: a single kernel, in which each tile looks back at what the earlier
/// ones publish.
void launch_look_back_scan(Host& host, const Nest& nest);

}  // namespace raido::loops::gpu
