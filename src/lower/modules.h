#pragma once

// The first step of lowering, which resolves the module language.

#include "lower/value.h"

namespace raido::lower {

/// Evaluates the module language: applies every functor, and binds every definition, unevaluated,
/// in its frame. Gives the frame of the top level, and then that of each application of a functor.
std::vector<Frame*> evaluate_modules(const check::Program& program, Arena& arena);

}  // namespace raido::lower
