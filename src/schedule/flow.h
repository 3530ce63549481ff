#pragma once

#include "ir/ownership.h"

namespace raido::schedule {

using ir::Operand;
using ir::Operands;
using ir::OperandSpan;
using ir::Statement;
using Statements = std::vector<const Statement*>;

/// How arrays flow through a program, as far as their memory is concerned.
class Flow {
 public:
  explicit Flow(const ir::Program& program);

  /// The array that this one is an in-place version of, through any updates, branches and loops;
  /// otherwise the array itself. Both have the same view.
  ir::Operand origin(ir::Operand array) const;
  bool is_in_place(ir::Operand array) const { return origin(array) != array; }

  /// Whether the array is a literal of constants that nothing writes to, so it can be static data.
  bool is_static(ir::Operand array) const;
  bool may_alias(ir::Operand first, ir::Operand second) const {
    return ownership_.may_alias(first, second);
  }
  bool may_occupy(ir::Operand array, ir::Operand earlier) const {
    return ownership_.may_occupy(array, earlier);
  }
  /// Whether two sizes are the same operand, or some check demands that they be equal. This may
  /// guide a choice, but proves nothing, since the check need not run first.
  bool are_alike(ir::Operand first, ir::Operand second) const {
    return representative(first) == representative(second);
  }
  /// The same one of all the sizes that are alike; a constant if any is.
  ir::Operand representative(ir::Operand size) const;
  bool is_global(ir::Operand operand) const { return globals_.contains(operand); }
  const ir::Function& function(Name name) const { return *functions_.at(name); }
  /// Whether a call of the function may print a trace.
  bool prints(Name function) const { return tracing_.contains(function); }

 private:
  void note_equalities(ir::Operand condition);

  void trace(const ir::Body& body);
  void trace(const ir::Statement& statement);
  void trace_gpu_body(const ir::Statement& statement);

  ir::FunctionTable functions_;
  ir::Ownership ownership_;
  ir::OperandSet globals_;
  ir::OperandMap<ir::Operand> origins_;
  ir::OperandMap<ir::Operand> equal_sizes_;
  std::unordered_set<Name> tracing_;
};

/// Appends the elements of a literal of constants, in row-major order. False for any other array.
bool collect_constants(ir::Operand array, std::vector<ir::Constant>& elements);

/// Whether an operator on arrays reads each element of its left operands only to compute the same
/// element of its results, which may therefore overwrite them.
bool is_elementwise(const ir::Lambda& combine);

bool has_array(ir::OperandSpan operands);

/// Whether any statement at any depth is a `Loop` or a `Soac`.
bool has_loops(const ir::Body& body);

/// The variables that a statement takes from outside.
ir::OperandSet free_set(const ir::Statement& statement);

/// Whether the operand is a constant or one of these variables, such as those of a `free_set`.
bool is_from(const ir::OperandSet& variables, ir::Operand operand);

}  // namespace raido::schedule
