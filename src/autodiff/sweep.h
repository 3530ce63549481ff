#pragma once

// Reverse mode. The *forward sweep* (recording.cpp) emits the statements of a scope, keeping every
// value. The *backward sweep* (sweep.cpp) visits them last to first, and passes the adjoint of each
// result on to the operands. The adjoints that a scope's results start with are its *seeds*.
//
//     let y = sin x        adjoint(z) = seed
//     let z = x * y   =>   adjoint(x) += adjoint(z) * y;  adjoint(y) += adjoint(z) * x
//     in z                 adjoint(x) += adjoint(y) * cos x
//
// A nested scope is run forward again when the backward sweep reaches it, so only loops need to
// save values on a tape (loops.cpp).

#include "autodiff/adjoints.h"
#include "autodiff/undo.h"

namespace raido::autodiff {

/// The arrays in which a loop saved its values, with a row for each iteration.
struct Tape {
  const Statement* loop;  ///< The loop before taping was added. It binds the same results.
  Operands states;        ///< For each parameter, its value at the start of each iteration.
  /// The tapes of those variables of the body that are better kept than computed again.
  ir::OperandMap<Operand> values;
  /// The logs of the parameters that have one, by position. For those, `states` has the length of
  /// the log at the start of each iteration.
  std::map<std::size_t, Log> logs;
};

/// What all scopes of one differentiation share.
struct Reversal {
  ir::Builder& builder;
  Functions& functions;
  /// The variables that need an adjoint: they depend on the arguments, and a result that has a seed
  /// depends on them.
  ir::OperandSet active;
  /// Maps each version of an accumulator of a SOAC being reversed to the finished array's adjoint.
  ir::OperandMap<Operand> accumulators;
  /// Maps a value that a scope computes again to the equal one that was saved earlier.
  ir::OperandMap<Operand> kept;
  /// Maps an adjoint array that is 0 in all rows but one to that row's index. If it is 0 in that
  /// row too, the index may be the array's length.
  ir::OperandMap<Operand> winners;

  /// The saved equal of a value if there is one, so that computing the value again is dead code.
  Operand cheapest(Operand value) const { return kept.contains(value) ? kept.at(value) : value; }
};

/// The statements that one scope ran forward.
struct Recording {
  std::vector<const Statement*> statements;
  std::unordered_map<const Statement*, Tape> tapes;
  Operands results;
};

/// The forward sweep. Emits a copy of the lambda's body that consumes nothing, in the simpler forms
/// that the backward sweep knows. `saved` maps variables of the body to values that an earlier run
/// stored, which are used in their place.
Recording run_forward(Reversal& reversal, const ir::Lambda& lambda, OperandSpan arguments,
                      const ir::OperandMap<Operand>& saved);

/// Emits the loop with a tape. It must be a counted loop.
Tape emit_taped_loop(ir::Builder& builder, const Statement& loop);

/// The backward sweep of one scope.
class Sweep {
 public:
  explicit Sweep(Reversal& reversal)
      : reversal(reversal), builder(reversal.builder), adjoints(builder) {}

  Reversal& reversal;
  ir::Builder& builder;
  Adjoints adjoints;
  /// Maps an array to an equal one that a backward loop has restored, and that may be consumed.
  /// Going on with that one lets the forward loop overwrite the array itself, and not a copy.
  ir::OperandMap<Operand> restored;

  /// Runs the lambda, gives its results the `seeds`, and carries those back to the active
  /// variables that it uses. Gives the results.
  Operands run(const ir::Lambda& lambda, OperandSpan arguments,
               const std::function<std::vector<Adjoint>(const Operands& results)>& seeds,
               const ir::OperandMap<Operand>& saved = {});
  /// Gives a new active variable for each value. Each has an adjoint of its own, even if the values
  /// are constants or the same variable.
  Operands activate(OperandSpan values);
  bool is_active(Operand operand) const { return reversal.active.contains(operand); }
  /// Adds to the operand's adjoint, if the operand is active.
  void add(Operand operand, Adjoint change);
  /// The active variables that the code uses from outside.
  Operands active_inputs(const ir::Body& body, OperandSpan parameters) const;

 private:
  /// Adds to `reversal.active` the recorded variables that lie on a path from an active input to a
  /// result with a seed.
  void mark_active(const Recording& recording, const std::vector<Adjoint>& seeds);
  /// Reverses the statement, unless none of its results has an adjoint.
  void visit(const Statement& statement, const Recording& recording);

  /// Each overload passes the adjoints of a statement's results on to its operands. The template
  /// covers the operations that only move elements about.
  template <class T>
  void reverse(const T& operation, const Statement& statement);
  void reverse(const ir::Primitive& primitive, const Statement& statement);
  void reverse(const ir::Accumulate& write, const Statement& statement);
  void reverse(const ir::Sort& sort, const Statement& statement);
  void reverse(const ir::If& branch, const Statement& statement);
  void reverse(const ir::Call& call, const Statement& statement);
  void reverse(const ir::Differentiate& custom, const Statement& statement);
};

/// These two are the backward sweep's rules for a taped loop and for a SOAC.
void reverse_loop(Sweep& sweep, const Tape& tape);
void reverse_soac(Sweep& sweep, const Statement& soac);

/// Whether the SOAC only scans rows of arrays from outside, with one prefix.
bool is_plain_scan(const ir::Soac& soac);
/// Whether `reverse_soac` can do without a loop for this operator of a scan or reduction.
bool has_parallel_adjoint(ir::Builder& builder, const ir::Combiner& combiner, bool scans);

/// The part of each array at the indices, or zeros where those are out of range.
Operands read_if_in_range(ir::Builder& builder, const Operands& arrays, const Operands& indices,
                          bool in_range);

}  // namespace raido::autodiff
