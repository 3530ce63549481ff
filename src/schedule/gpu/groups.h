#pragma once

// Decides where fission cuts the body of a SOAC, and what must pass between the pieces.

#include "schedule/gpu/nests.h"

namespace raido::schedule::gpu {

/// A cautious test, by the kind of statement alone: every update and call counts.
bool may_consume(const Statement& statement);

/// Whether the statement is worth splitting off for its parallelism. It is either a SOAC that
/// threads can share, or a branch or counted loop that holds one. No width, condition, bound or
/// result's size may be in `varying`, the variables that differ between the outer iterations.
bool is_parallel(const Statement& statement, const ir::OperandSet& varying);

/// Divides the statements of a SOAC's body into groups, each of which fission turns into a SOAC of
/// its own. Runs of sequential statements, which may be empty, alternate with single parallel ones.
/// Repeatable statements are in no group: each group that needs one computes it again.
class Groups {
 public:
  /// With `takes_irregular`, an inner SOAC of varying width counts as parallel too.
  Groups(const ir::Soac& soac, bool takes_irregular);

  const ir::Soac& soac;
  const ir::OperandSet varying;
  std::vector<Statements> statements;
  std::vector<Operands> exports;    ///< What each group gives to later ones.
  ir::OperandMap<Operand> updated;  ///< The accumulator behind each result of an irregular SOAC.

  static bool is_sequential(std::size_t group) { return group % 2 == 0; }
  /// Whether there is more than one group, and what passes between them can be stored in arrays.
  bool can_split() const;
  /// The SOAC's body with only the repeatable statements and those of `group`.
  ir::Body available(const Statements& group) const;

 private:
  void assign_statements(bool takes_irregular);
  void find_exports();
  bool takes_segments(const Statement& statement) const;
  void note_updates(const Statement& inner);

  ir::OperandSet accumulators_;
};

}  // namespace raido::schedule::gpu
