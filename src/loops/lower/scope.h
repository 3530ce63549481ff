#pragma once

#include "ir/traverse.h"
#include "loops/lower/value.h"

namespace raido::loops {

/// The references that a body holds, each with the position of the last statement that needs it.
class Scope {
 public:
  Scope() = default;
  /// If its `results_escape`, whoever lowers the body keeps them, rather than copies them.
  Scope(const ir::Body& body, bool results_escape);

  int position = 0;  ///< Of the statement that is being lowered.

  /// Whether the array's memory must outlast the body.
  bool escapes(ir::Operand array) const { return results_escape_ && returned_.contains(array); }
  /// The position of the last statement that uses the array, or -1.
  int last_use(ir::Operand array) const;

  /// Takes over a reference, which only the current statement needs so far.
  void own(Expression block);
  void keep_until(Expression block, int last);
  /// Keeps a block as long as a variable that is a view of it is needed.
  void keep_for(Expression block, ir::Operand array);

  /// Gives up the references that nothing after the current statement needs, apart from `kept`.
  Expressions take_expired(const Expressions& kept = {});
  Expressions take_all();

 private:
  struct Holding {
    Expression block;
    int last;
  };

  std::vector<Holding> holdings_;
  ir::OperandMap<int> last_uses_;
  ir::OperandSet results_;
  ir::OperandSet returned_;  ///< The arrays whose memory may be that of a result.
  bool results_escape_ = false;
};

}  // namespace raido::loops
