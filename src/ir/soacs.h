#pragma once

// Ways to build and take apart SOACs that several passes share.

#include <optional>

#include "ir/traverse.h"

namespace raido::ir {

/// The operator on elements, if `combine` only maps one over its rows.
std::optional<Lambda> element_operator(Builder& builder, const Lambda& combine);

/// Emits a loop that gives the SOAC's results. It must have no `Filter` or `Concatenate` output,
/// and the neutral elements of its prefixes must be bound outside it.
Operands emit_as_loop(Builder& builder, const Statement& soac);

/// A SOAC that threads accumulators for `output.initial` through `step`, with the output's
/// `combiner` and `depth`.
Operands accumulate_over(Builder& builder, Operand width, Output output,
                         const std::function<Operands(Operand index, const Operands& accumulators)>& step);

/// Maps each later version of an accumulator in `known`, at any depth, to what that one maps to.
void trace_accumulators(const Body& body, OperandMap<Operand>& known);

/// The operator that is one scalar operation.
Combiner combiner_of(Builder& builder, Op op, Operand neutral);

/// A SOAC that folds `value` for each index with one scalar operation.
Operand reduce_over(Builder& builder, Operand width, Op op, Operand neutral,
                    const std::function<Operand(Operand index)>& value);

}  // namespace raido::ir
