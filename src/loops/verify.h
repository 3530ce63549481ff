#pragma once

#include "loops/program.h"

namespace raido::loops {

/// Throws an InternalError unless every variable is bound once and used in scope, every expression
/// and statement is well typed, and each statement is allowed where it stands, at the program's
/// stage.
void verify(const Program& program);

}  // namespace raido::loops
