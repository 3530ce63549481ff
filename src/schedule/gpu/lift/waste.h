#pragma once

// A lifted loop copies the arrays that it carries in each trip, even if the trip changes little of
// them. This estimates what that adds to the work.

#include "schedule/gpu/lift/survey.h"

namespace raido::schedule::gpu::lift {

/// Emits how many times its work the worst loop in the nest's rows would do if it were lifted. That
/// is at least 1, and leaves out loops whose sizes the host does not know.
Operand waste_of_lifting(ir::Builder& builder, const Survey& survey, const Statements& nest);

}  // namespace raido::schedule::gpu::lift
