#pragma once

#include "ir/traverse.h"

namespace raido::codegen {

/// A `Concat` whose result can be allocated early, so that operands are built inside it.
struct Join {
  const ir::Statement* concat;
  int position;        ///< Of `concat`.
  ir::Operands parts;  ///< The operands to build there. Nothing else uses them.
  /// Whether each operand's size is a constant or that of an array from outside the body.
  bool has_true_sizes;
};

/// The joins of a body, by the position of the statement that makes the first part.
std::multimap<int, Join> find_joins(const ir::Body& body);

/// Whether the statement can build this result wherever it is wanted.
bool builds_anywhere(const ir::Statement& statement, ir::Operand result);

}  // namespace raido::codegen
