#pragma once

#include "loops/builder.h"

namespace raido::loops {

/// Emits loops that copy one element at a time.
void emit_copy_loops(Builder& builder, const Copy& copy);

/// The buffer that starts at an `Element`.
Expression window_at(Expression place);

}  // namespace raido::loops
