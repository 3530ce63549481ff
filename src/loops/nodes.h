#pragma once

// Private to the files that build expressions.

#include "loops/expression.h"

namespace raido::loops {

/// The expression for a node as it is, without folding.
Expression make(Node node);

/// A scalar operation with this result, folded.
Expression fold(Op op, Expressions operands, Scalar result, bool is_exact);

}  // namespace raido::loops
