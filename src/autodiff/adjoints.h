#pragma once

#include "autodiff/functions.h"

namespace raido::autodiff {

/// The adjoint of a value. One that is not `owned` may be used elsewhere, and is never written.
struct Adjoint {
  Operand value = nullptr;  ///< Null for 0.
  bool owned = false;
};

/// The adjoints of one body's variables, so far. Those of arrays are only ever added to in place,
/// so they may be accumulators of a SOAC.
class Adjoints {
 public:
  explicit Adjoints(ir::Builder& builder) : builder_(builder) {}

  bool has(Operand variable) const { return adjoints_.contains(variable); }
  /// Removes the adjoint.
  Adjoint take(Operand variable);
  /// Removes the adjoint, and gives it as a value that may be consumed.
  Operand take_owned(Operand variable);
  Operands take_owned(const Operands& variables);
  /// Removes the adjoint, and gives it as a value that may be read.
  Operand take_value(Operand variable);
  void set(Operand variable, Operand owned) { adjoints_[variable] = {owned, true}; }

  void add(Operand variable, Adjoint change);
  /// Adds to the part of an array that the subscripts pick.
  void add(Operand array, const std::vector<ir::Subscript>& subscripts, Operand change);

 private:
  Operand add_elements(Operand target, std::vector<ir::Subscript> subscripts, Operand change);

  ir::Builder& builder_;
  ir::OperandMap<Adjoint> adjoints_;
};

/// The output that sums into an array, one element at a time.
ir::Output summing_into(ir::Builder& builder, Operand array);

/// The results of a branch or loop on adjoints, with copies where two may share memory. They seem
/// to wherever an adjoint is handed to one result on one path, and to another on another.
Operands separated(ir::Builder& builder, const Statement& statement, const Functions& functions);

/// Whether the operator adds its operands, element by element.
bool is_addition(ir::Builder& builder, const ir::Lambda& combine);

}  // namespace raido::autodiff
