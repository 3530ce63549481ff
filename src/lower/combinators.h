#pragma once

#include "lower/evaluator.h"

namespace raido::lower {

/// Row `index` of an array, which must have one.
Value row_of(Evaluator& evaluator, const Value& array, Operand index);

}  // namespace raido::lower
