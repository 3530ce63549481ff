#pragma once

#include "schedule/cpu/cost.h"

namespace raido::schedule::cpu {

/// Restates a cost of the SOAC in sizes from `outside` it, where that can be done. A size that
/// follows a loop's index, as `i + 1` and `n - i` do, becomes half of the size that limits it.
Cost average_triangles(const Cost& cost, const Statement& soac, const ir::OperandSet& outside);

}  // namespace raido::schedule::cpu
