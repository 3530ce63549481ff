#pragma once

#include "ir/program.h"

namespace raido::lower {

/// Copies the arrays that the language lets a program consume although something else holds them:
/// a constant reached through a closure or a polymorphic constant, and the parts of an abstract
/// value that are one array. The signatures must have been inferred.
void protect_shared_arrays(ir::Program& program, ir::Context& context);

}  // namespace raido::lower
