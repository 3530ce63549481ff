#pragma once

#include "optimise/passes.h"

namespace raido::autodiff {

/// Turns sums into an accumulator, at positions that the indices of a nest give directly, into a
/// nest that visits each position once and reduces over the other indices.
///
///     for i, j, k: w[j, k] += z[i, j] * x[i, k]   =>   map j: map k: w[j, k] + sum i: z[i, j] *
///     x[i, k]
///
/// What the old nest computed on the way, it now also collects for the new one. So the gradient of
/// a matrix product is a matrix product, and needs no atomic operation.
ir::Program gather_sums(const ir::Program& program, optimise::Workspace& workspace);

}  // namespace raido::autodiff
