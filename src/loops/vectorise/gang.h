#pragma once

#include "loops/vectorise/uniformity.h"
#include "loops/vectorise/widener.h"

namespace raido::loops {

using Lanewises = std::vector<Lanewise>;

/// Translates the statements of one iteration into those of a gang, whose first `count` lanes have
/// an iteration. Code that it leaves to each lane in turn may still hold what only lowering gives.
class Gang {
 public:
  /// `lane` is the variable by which an iteration knows its own.
  Gang(Builder& builder, const target::Processor& processor, Expression lane, Expression count);

  Widener values;
  /// What becomes of the loop's `Reduce` statements.
  std::function<void(std::size_t reduction, const Lanewises&)> reduce;

  /// Whether the gang's iterations are its own. If not, another gang runs them
  /// too, and this one adds nothing to any total.
  Expression is_original = true;

  /// Prepares to emit the body, for the iterations from `first` on.
  void start(const Body& body, Expression index, Expression first);
  void emit(const Body& body);
  void emit(const Statement& statement);
  bool varies(Expression expression) const { return uniformity_.varies(expression); }
  /// Must come before a loop's statements, if the gang does not emit the loop itself.
  void note_repetition(const Statement& loop);
  /// Applies an operator in the lanes of the current mask, and gives vectors.
  Expressions apply(const Operator& combine, const Lanewises& left, const Lanewises& right);

 private:
  /// The innermost loop that lanes leave at different times.
  struct DivergentLoop {
    const Statement* statement = nullptr;
    Expression mask;
  };

  void emit(const Statement& statement, const Bind& bind);
  void emit(const Statement& statement, const Array& array);
  void emit(const Statement& statement, const Assign& assign);
  void emit(const Statement& statement, const Store& store);
  void emit(const Statement& statement, const Do& effect);
  void emit(const Statement& statement, const Call& call);
  void emit(const Statement& statement, const Fail& fail);
  void emit(const Statement& statement, const If& branch);
  void emit(const Statement& statement, const For& loop);
  void emit(const Statement& statement, const While& loop);
  void emit(const Statement& statement, const Reduce& contribution);
  void emit(const Statement& statement, const Scan& scan);
  void emit(const Statement& statement, const Append& append);
  void emit(const Statement& statement, const InTurn& turn);
  void emit(const Statement& statement, const Copy& copy);
  void emit(const Statement& statement, const auto& /*operation*/) { emit_in_turn({statement}); }

  Lanewises widen(const Expressions& expressions);
  bool must_keep_other_lanes(Expression variable) const;
  void emit_where(Expression condition, const Body& body);
  void emit_in_turn(const Body& body);
  Expressions scan_lanes(const Operator& combine, const Lanewises& terms);

  Builder& builder_;
  Expression lane_;
  Expression count_;
  Uniformity uniformity_;
  ExpressionMap<Expression> declared_under_;  ///< The mask at each mutable variable of the gang's.
  ExpressionSet unset_;                       ///< Those that no lane has assigned yet.
  DivergentLoop loop_;
};

}  // namespace raido::loops
