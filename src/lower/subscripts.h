#pragma once

#include "lower/evaluator.h"

namespace raido::lower {

Value evaluate_index(Evaluator& evaluator, const check::Index& index);
Value evaluate_update(Evaluator& evaluator, const check::Update& update);

/// Emits a range such as `first..second...end`, with its check. `second` may be null.
Value emit_range(Evaluator& evaluator, Operand first, Operand second, Operand end,
                 check::RangeEnd ending);

}  // namespace raido::lower
