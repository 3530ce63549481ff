#pragma once

// A loop that overwrites a small part of a large array in each iteration does not tape the array.
// It *logs* the position and old value of each element that it overwrites, and the backward loop
// gets the earlier states by writing those back, last to first:
//
//     loop a for i < n do                 loop (a, log) for i < n do
//       loop a for j < n do          =>     loop (a, log) for j < n do
//         a with [i, j] = f a                 (a with [i, j] = f a, push log (i, j, a[i, j]))

#include <optional>

#include "autodiff/functions.h"

namespace raido::autodiff {

/// The number of entries, and then an array for each of their indices and one for their values.
using Log = Operands;

/// The states that a loop's parameter goes through in one iteration, if it is better logged than
/// taped. Otherwise the set is empty.
ir::OperandSet versions_to_log(const ir::Loop& loop, std::size_t position);

/// A log with room for `capacity` entries of the array. It counts further entries, and drops them.
Log empty_log(ir::Builder& builder, Operand array, Operand capacity);

/// Copies a loop's body, and logs what it overwrites.
class Logger : public ir::Rewriter {
 public:
  /// Each set has the versions of one array.
  Logger(ir::Builder& builder, const std::vector<ir::OperandSet>& versions)
      : Rewriter(builder), logs(versions.size()), versions_(versions) {}
  using Rewriter::rewrite;

  std::vector<Log> logs;  ///< The current state of each array's.

  /// All the logs, end to end.
  Operands state() const;
  void set_state(OperandSpan state);
  /// Adds the logs to the state of a loop that is being built, and goes on with its parameters.
  void enter(ir::Loop& loop);

  void rewrite(const Statement& statement) override;

 private:
  /// Which array the statement changes, if any.
  std::optional<std::size_t> changed_by(const Statement& statement) const;
  void rewrite_loop(const Statement& statement, const ir::Loop& loop);
  void rewrite_branch(const Statement& statement, const ir::If& branch);
  /// Emits the operation with the statement's results and those of the logs.
  void bind_with_logs(const Statement& statement, auto operation);

  const std::vector<ir::OperandSet>& versions_;
};

/// Consumes the array, and gives it with the log's entries from `begin` below `end` written back.
Operand undo(ir::Builder& builder, Operand array, const Log& log, Operand begin, Operand end);

}  // namespace raido::autodiff
