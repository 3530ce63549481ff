#pragma once

// Reverse mode turns each read in a map into an addition to an accumulator. This pass turns such
// additions back into maps and reductions, which the back ends can vectorise and tile.

#include "optimise/passes.h"

namespace raido::autodiff {

/// Moves an addition to an accumulator out of its nest of SOACs, if the nest's own indices give its
/// position. The new nest visits each position once, and reduces over the other indices.
///
///     for i, j, k:                      map j: map k:
///       w[j, k] += z[i, j] * x[i, k]  =>  w[j, k] + sum i: z[i, j] * x[i, k]
///
/// An index may also be shifted, as in a stencil. The new nest then solves for the old index:
///
///     for i < n - 1: w[i + 1] += z[i]   =>   map p: w[p] + if 1 <= p then z[p - 1] else 0
///
/// If the added term uses values that the old nest computed, the old nest now collects them for the
/// new one. So the gradient of a matrix product is a matrix product, and needs no atomic operation.
ir::Program gather_sums(const ir::Program& program, optimise::Workspace& workspace);

}  // namespace raido::autodiff
