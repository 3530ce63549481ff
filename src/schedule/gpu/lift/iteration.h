#pragma once

#include "schedule/gpu/lift/rows.h"

namespace raido::schedule::gpu::lift {

/// Copies one iteration of a row's SOAC into the flat SOAC that runs those of all rows. Its scans
/// restart at each row, and its updates of the row's own arrays go to the row's part of a column.
class Iteration : public ir::Rewriter {
 public:
  /// `position` is the flat SOAC's index, and `index` that of the row's.
  Iteration(const Rows& rows, Visit& visit, const ir::Soac& inner, Operand position, Operand index);
  using Rewriter::rebind;
  using Rewriter::rewrite;

  /// Makes an accumulator of the row's SOAC stand for the part of `flat` from `start` on.
  void redirect(Operand accumulator, Operand flat, Operand start);
  /// Emits the running totals of `values`, which are in the flat SOAC, within the row.
  Operands scan(const ir::Combiner& combiner, const Operands& values);

  void rewrite(const Statement& statement) override;
  Operand rebind(Operand old) override;

 private:
  struct Part {
    ir::Type flat;
    Operand start;
    Operands shape;
  };

  const Part* part_of(Operand version) const;
  /// Emits the place of an element in the flat array, or -1 if the indices are out of range.
  Operand place_of(const Part& part, const Operands& indices);
  Operand overwrite(const Part& part, Operand flat, const Operands& indices, Operand value);
  void rewrite_update(const Statement& statement, const ir::Accumulate& update);
  ir::Combiner in_own_row(const ir::Combiner& combiner);

  const Rows& rows_;
  Visit& visit_;
  const ir::Soac& inner_;
  Operand position_;
  Operand is_first_;
  ir::OperandMap<Operand> roots_;  ///< The accumulator behind each of its versions.
  ir::OperandMap<Part> parts_;
};

}  // namespace raido::schedule::gpu::lift
