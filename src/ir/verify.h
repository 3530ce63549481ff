#pragma once

#include "ir/program.h"

namespace raido::ir {

/// Throws an InternalError unless every variable is bound once and used in scope, every operation
/// is well typed, and no array is used after it is consumed.
void verify(const Program& program);

}  // namespace raido::ir
