#pragma once

#include "optimise/passes.h"

namespace raido::autodiff {

/// Replaces each `Differentiate` by code that computes the derivative, innermost first.
ir::Program differentiate(const ir::Program& program, optimise::Workspace& workspace);

}  // namespace raido::autodiff
