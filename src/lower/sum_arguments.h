#pragma once

// A sum that a caller builds through the API has empty arrays for its other variants, whatever
// sizes its type gives them. An entry point repairs that before it checks the sizes.

#include "lower/evaluator.h"

namespace raido::lower {

/// Binds each size parameter that occurs in a sum to the greatest size that any argument gives it.
void bind_sizes_of_sums(Evaluator& evaluator, const check::EntryPoint& entry,
                        const std::vector<Value>& arguments);

/// Gives the inactive payloads of the sums in an argument the shapes that its model has.
Value fit_payloads(Evaluator& evaluator, Value value, const Value& model, Operand is_active);

}  // namespace raido::lower
