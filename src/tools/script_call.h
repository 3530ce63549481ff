#pragma once

// Applying an entry point to the values of a script.

#include <cstdio>

#include "tools/script_value.h"

namespace raido::tools {

/// Gives `function` more arguments. The result is another function if some are still missing.
///
/// A tuple or a record may stand for its fields, and the other way round, so `f (1, 2)` is `f 1 2`.
/// What the call logs or traces is written to `log`, unless that is null.
ScriptValue apply_function(Server& server, ScriptValue function, std::vector<ScriptValue> arguments,
                           std::FILE* log);

/// Converts the elements to the type, if they are `i32` or `f64` and it can hold them. Those are
/// the types that numbers without a suffix are read as.
void adapt_numbers(Value& given, Scalar wanted);

}  // namespace raido::tools
