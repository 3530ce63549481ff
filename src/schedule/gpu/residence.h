#pragma once

#include "schedule/flow.h"

namespace raido::schedule::gpu {

/// Decides which of the host's statements run on the device instead, and which scalars stay there.
///
/// It first finds the scalars that the host *needs*: sizes, conditions, results, and what they are
/// computed from. Any other scalar that comes from the device is *resident*.
class Residence {
 public:
  explicit Residence(const ir::Program& program);

  bool is_moved(const Statement& statement) const { return moved_.contains(&statement); }
  bool is_resident(Operand scalar) const { return resident_.contains(scalar); }

 private:
  void need(OperandSpan operands) { needed_.insert(operands.begin(), operands.end()); }
  bool gives_needed(const Statement& statement) const;
  void find_needs(const ir::Body& body);
  void find_needs_of_launch(const Statement& statement);
  void find_needs_of_branch(const Statement& statement, const ir::If& branch);
  void find_needs_of_loop(const ir::Loop& loop);

  /// Makes a variable resident if it is a scalar that the host does not need. Says whether that is
  /// new.
  bool make_resident(Operand variable);
  bool should_move(const Statement& statement) const;
  void find_moves(const ir::Body& body);
  void find_moves_inside(const Statement& statement);

  ir::OperandSet needed_;
  ir::OperandSet resident_;
  std::unordered_set<const Statement*> moved_;
};

}  // namespace raido::schedule::gpu
