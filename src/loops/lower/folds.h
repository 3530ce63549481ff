#pragma once

// Applying the operators of reductions, scans and histograms.

#include "loops/lower/lowering.h"

namespace raido::loops {

/// `targets = combine(left, right)`. Each value may be a scalar, a place or an array, and a target
/// may be an operand too. The arrays among the targets must be those of `left`.
void combine_into(Lowering& lowering, const ir::Lambda& combine, const Values& targets,
                  const Values& left, const Values& right);

/// `state = combine(state, right)`
inline void fold_into(Lowering& lowering, const ir::Lambda& combine, const Values& state,
                      const Values& right) {
  combine_into(lowering, combine, state, state, right);
}

/// A state for `fold_into`, which starts at the neutral element. It takes its names from `models`.
Values neutral_state(Lowering& lowering, const ir::Combiner& combiner, OperandSpan models);

/// Overwrites or combines into places that are in range, and that no one else updates meanwhile.
void update_elements(Lowering& lowering, const ElementUpdate& update);

/// If the operator is one scalar operation on one pair of numbers, that operation.
std::optional<Op> single_operation(const ir::Lambda& combine);

}  // namespace raido::loops
