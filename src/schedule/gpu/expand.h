#pragma once

// Rewrites the SOACs that no kernel can run directly in terms of those that one can.

#include "schedule/gpu/nests.h"

namespace raido::schedule::gpu {

/// Emits simpler SOACs for a SOAC that fails `is_segmentable`, and gives its results.
/// What it emits may need expanding in turn.
///
///     filter, concatenation     =>   a scan that finds the places, and a scatter
///     reduction of arrays       =>   a map that stores the rows, and reductions of those
///     plain scan of arrays      =>   scans of its columns, or a tree of maps
///     any other stream          =>   its first scan on its own, and then the rest
Operands expand(ir::Builder& builder, const Statement& soac);

}  // namespace raido::schedule::gpu
