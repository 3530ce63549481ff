#pragma once

// Flattening of irregular nests, where an inner SOAC's width differs between the iterations of the
// outer one. The inner iterations of each outer iteration are a *segment*, and one flat SOAC runs
// all the segments end to end.
//
//     sizes [2, 0, 3]   =>   ends [2, 2, 5], and a flat SOAC of width 5

#include "schedule/gpu/nests.h"

namespace raido::schedule::gpu {

struct Segments {
  Operand sizes = nullptr;
  Operand ends = nullptr;  ///< The running sum of the sizes.
  Operand total = nullptr;

  Operand start(ir::Builder& builder, Operand segment) const;
  /// Emits an array of where each starts.
  Operand starts(ir::Builder& builder) const;
  /// Emits a binary search for the segment that holds a position of the flat SOAC.
  Operand at(ir::Builder& builder, Operand position) const;
  /// The part of a flat array that belongs to one segment.
  Operand part(ir::Builder& builder, Operand flat, Operand segment) const;
};

/// Emits the scan that describes `count` segments of the given sizes.
Segments describe_segments(ir::Builder& builder, Operand count,
                           const std::function<Operand(Operand segment)>& size);

/// Emits the sum of the widths above 0, if `width` rises or falls by one with each iteration of
/// `outer`, as in a triangle. The host then need not wait for the total. Otherwise gives null.
Operand triangular_total(ir::Builder& builder, const ir::Soac& outer, Operand width);

/// Lifts an operator to that of a segmented scan, on a flag and the values. A set flag on the right
/// marks the start of a segment, and discards the total on the left.
ir::Combiner restarting(ir::Builder& builder, const ir::Combiner& combiner);

/// Whether the statement is a SOAC whose width is one of `varying`, while its rows' shapes and its
/// operators are the same in each segment.
bool is_irregular(const Statement& statement, const ir::OperandSet& varying);

/// Emits the values that the inner SOAC takes from iteration `segment` of the outer one, and
/// substitutes them in the rewriter.
using EnterSegment = std::function<void(Operand segment, ir::Rewriter& rewriter)>;

/// Emits the flat SOAC for `inner`. Gives, for each of its results, a flat array if it is
/// collected, an array with a row for each segment if it is reduced, or the updated accumulator.
/// `accumulators` maps the inner SOAC's initial arrays to those to use.
Operands emit_segments(ir::Builder& builder, const Segments& segments, const Statement& inner,
                       const ir::OperandMap<Operand>& accumulators, const EnterSegment& enter);

/// Whether the SOAC only accumulates, and has one iteration or none, as in the derivative of a
/// minimum.
bool is_optional_update(const ir::Soac& inner);

/// Emits the flat SOAC for such an `inner`, and gives the updated accumulators. It has an iteration
/// for each of the `count` segments, even the empty ones, so the host need not wait for a total.
Operands emit_optional_updates(ir::Builder& builder, Operand count, const Statement& inner,
                               const ir::OperandMap<Operand>& accumulators,
                               const EnterSegment& enter);

}  // namespace raido::schedule::gpu
