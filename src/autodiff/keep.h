#pragma once

// Reverse mode runs a SOAC's body again in the backward sweep. What is costly there is better read
// from an array that the forward sweep filled.

#include "autodiff/functions.h"

namespace raido::autodiff {

/// Whether the value comes of a maths function, a loop or a long reduction, or collects such
/// values.
bool is_costly(Operand value);

/// A copy in which each SOAC also collects its costly values. The outermost SOACs collect only a
/// few scalars, so that the memory stays in proportion to their width. What the backward sweep does
/// not read is dead code, and fusion removes the arrays where both sweeps can share a loop.
ir::Lambda with_costly_values_kept(ir::Context& context, const ir::Lambda& lambda);

}  // namespace raido::autodiff
