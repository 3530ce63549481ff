#pragma once

#include "loops/lower/lowering.h"

namespace raido::loops::cpu {

/// One output of a SOAC while its loop runs.
///
/// A filter's memory follows its result. Its iterations run in *stretches*, and before each stretch
/// the *room* for each array grows if that stretch could overfill it. A concatenation appends to a
/// *pile* for each array.
struct Sink {
  ir::BoundOutput output;
  /// The arrays that are written, or the state of a reduction. A filter has them only in a stretch.
  Values targets;
  Expression count;   ///< The variable that counts the rows of a filter or a concatenation.
  Expressions rooms;  ///< Variables that hold blocks.
  /// Where a concatenation's piles are. Each array has a slot in turn, from `first_slot` on, and
  /// has `piles` such slots in all, `slot_stride` apart.
  Expression slots;
  Expression first_slot = 0;
  Expression piles = 1;
  Expression slot_stride = 0;
  bool is_disjoint = false;  ///< Of accumulators: each element has one iteration that writes it.

  bool filters() const { return output->kind == ir::OutputKind::Filter; }
  bool concatenates() const { return output->kind == ir::OutputKind::Concatenate; }
  /// Whether its operator must also merge what different threads have done.
  bool merges() const { return !output->combiner.empty() && !is_disjoint; }
};

Sink open_sink(Lowering& lowering, const ir::BoundOutput& output, Expression width);
/// Binds the output's results.
void close_sink(Lowering& lowering, const Sink& sink);

/// The bytes that this many rows take in one of a filter's arrays.
Expression bytes_of_rows(Lowering& lowering, const Sink& filter, std::size_t array,
                         Expression count);
/// Gives a filter targets that can take this many more rows.
void make_room(Lowering& lowering, Sink& filter, Expression rows);
/// Adds the current iteration's values to a filter or a concatenation.
void append_rows(Lowering& lowering, const Sink& sink);

}  // namespace raido::loops::cpu
