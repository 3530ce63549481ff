#pragma once

// Finds the shapes of an entry point's results from those of its arguments, without running it.
//
//     entry f [n] (k: i64) (xs: [n]f32) (ys: [n]f32) : [n - k]f32    =>    check n == m
//                                                                          check n - k >= 0
//                                                                          size: n - k

#include "ir/traverse.h"
#include "optimise/passes.h"

namespace raido::derive {

using ir::Operand;
using ir::Operands;
using Types = std::vector<ir::Type>;

/// The leaves that callers pass and receive. Those of type `unit` hold nothing, and are left out.
struct Interface {
  /// The integers and booleans on which a result's shape depends.
  Operands sizes;
  Operands arguments;  ///< The other leaves among the function's parameters.
  Operands results;    ///< Among those of the function's body.
};

class Shapes {
 public:
  /// Of the program's first entry point. Throws a CompileError if a result's shape depends on more
  /// than sizes and integers. Afterwards the program is fit only to be copied.
  Shapes(const ir::Program& program, optimise::Workspace& workspace);

  const ir::Function& function;
  Interface interface;

  /// Emits the types of the results. The checks that these need, and others that concern only
  /// sizes, are added to `certificates`.
  Types emit(ir::Builder& builder, const Operands& sizes, const Types& arguments,
             Operands& certificates) const;

 private:
  ir::Body sizes_and_checks(ir::Program program, optimise::Workspace& workspace) const;

  ir::Body body_;  ///< Computes the sizes, and gives the certificates of its checks.
};

/// Emits a check at the builder's location, and gives its certificate.
Operand check(ir::Builder& builder, Operand condition, ir::Message message);

}  // namespace raido::derive
