#pragma once

// Ways to build and take apart SOACs that several passes share.

#include <optional>

#include "ir/traverse.h"

namespace raido::ir {

/// The operator on elements, if `combine` only maps one over its rows.
std::optional<Lambda> element_operator(Builder& builder, const Lambda& combine);
/// The operator on scalars, if `combine` only maps one over its rows at any depth.
std::optional<Lambda> scalar_operator(Builder& builder, Lambda combine);

/// Emits a loop that gives the SOAC's results.
Operands emit_as_loop(Builder& builder, const Statement& soac);

/// Emits a stream's first prefix on its own, as a map of its values and a plain scan of those, and
/// then the rest of the stream, reading the totals.
Operands split_stream(Builder& builder, const Statement& stream);

/// Emits `count / size`, rounded up. Neither is negative, and `size` is not 0.
Operand divide_up(Builder& builder, Operand count, Operand size);

/// A copy of the SOAC for `width` of its iterations from `start` on, not yet emitted.
Soac part_of(Builder& builder, const Soac& whole, Operand start, Operand width);

/// Emits the indices that would sort the numbers.
Operand order_of(Builder& builder, Operand numbers);

/// Row `index` of each array.
Operands rows_of(Builder& builder, OperandSpan arrays, Operand index);

/// A SOAC that threads accumulators for `output.initial` through `step`, with the output's
/// `combiner` and `depth`.
Operands accumulate_over(
    Builder& builder, Operand width, Output output,
    const std::function<Operands(Operand index, const Operands& accumulators)>& step);

/// Maps each later version of an accumulator in `known`, at any depth, to what that one maps to.
void trace_accumulators(const Body& body, OperandMap<Operand>& known);

/// The operator that is one scalar operation.
Combiner combiner_of(Builder& builder, Op op, Operand neutral);

/// A SOAC that folds `value` for each index with one scalar operation.
Operand reduce_over(Builder& builder, Operand width, Op op, Operand neutral,
                    const std::function<Operand(Operand index)>& value);

}  // namespace raido::ir
