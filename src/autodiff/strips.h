#pragma once

#include "autodiff/functions.h"

namespace raido::autodiff {

/// Whether all that the SOAC does is to reduce, and to sum into arrays.
bool only_sums(ir::Builder& builder, const ir::Soac& soac);

/// Emits such a SOAC as a reduction over strips of its iterations, and gives its results. What is
/// later collected for a strip then stays in the processor's cache.
///
///     for i < n: w += f i   =>   w + sum s < n / 48: (let v = 0; for j < 48: v += f (48 * s + j))
Operands sum_in_strips(ir::Builder& builder, const Statement& soac);

}  // namespace raido::autodiff
