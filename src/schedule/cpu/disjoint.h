#pragma once

#include "schedule/flow.h"

namespace raido::schedule::cpu {

/// Whether no two iterations of the SOAC can write the same element of this output's accumulators.
/// Threads then need neither copies of them nor locks. It knows two ways in which iteration `i`
/// keeps to itself, both common in gradients:
///
///     sums[i, j] += ...                  for j < k: sums[i * k + j] += ...
///
/// It need look only at `Accumulate` statements, since nothing else may write to an accumulator.
bool writes_are_disjoint(const ir::Statement& soac, const ir::Output& output);

}  // namespace raido::schedule::cpu
