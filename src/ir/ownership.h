#pragma once

#include <map>

#include "ir/traverse.h"

namespace raido::ir {

using FunctionTable = std::map<Name, const Function*>;

/// The array that this statement's result is a view of, or null if it is not a view.
Operand viewed_array(const Statement& statement);

/// Which arrays may share memory, and which are consumed.
///
/// Each array has *roots*: the parameters and fresh results whose memory it may be. An update
/// ends the life of its operand's roots, and its result is a new root. The answers for a variable
/// are complete once its statement has been analysed, so a pass may analyse as it emits.
class Ownership {
 public:
  /// Has analysed nothing yet. The table must outlive it.
  explicit Ownership(const FunctionTable& functions) : functions_(functions) {}
  /// Has analysed the whole program.
  explicit Ownership(const Program& program)
      : own_functions_(program.function_table()), functions_(own_functions_) {
    analyse(program);
  }
  Ownership(const Ownership&) = delete;

  /// Analyses the statements at every depth.
  void analyse(const Body& body);
  /// Analyses it all, and counts as consumed the results that a caller may consume.
  void analyse(const Program& program);
  /// Analyses one statement whose nested bodies have been analysed already.
  void analyse_shallow(const Statement& statement);

  /// Empty for a scalar.
  Operands roots(Operand array) const;
  /// Whether two arrays that are alive together may share memory. An update's result is a new root,
  /// so it does not alias the consumed array whose memory it has; `may_occupy` sees that.
  bool may_alias(Operand first, Operand second) const;
  /// Whether an array may lie in the memory of an earlier one, which may since have been consumed.
  bool may_occupy(Operand array, Operand earlier) const;
  /// The operands that the statement consumes, which are bound outside it.
  const Operands& consumed_by(const Statement& statement) const;
  /// Whether any analysed statement consumes memory that the array may be.
  bool is_consumed(Operand array) const;
  /// Counts an array as consumed, since code out of sight may do that.
  void mark_consumed(Operand array);

 private:
  void analyse_arms(const Statement& statement, std::initializer_list<const Body*> arms,
                    Operands& consumed);
  void analyse_loop(const Statement& statement, const Loop& loop, Operands& consumed);
  void analyse_call(const Statement& statement, const Call& call, Operands& consumed);
  void inherit_roots(const Statement& statement, const std::vector<Operands>& inner_roots,
                     const OperandSet& inner);

  FunctionTable own_functions_;
  const FunctionTable& functions_;
  OperandMap<Operands> roots_;  ///< An array that is absent is its own only root.
  /// For a result of a branch or loop, the roots inside that are consumed when it is.
  OperandMap<Operands> sources_;
  std::unordered_map<const Statement*, Operands> consumed_by_;
  OperandSet consumed_;
};

/// Sets each function's `fresh` and `shares` from its body, and adds to `consumes` what the body
/// consumes.
void infer_signatures(Program& program);

}  // namespace raido::ir
