#pragma once

// FutharkScript: expressions that call a compiled program's entry points, for `raido script`, for
// the directives of `raido literate`, and for `script input` in test blocks.
//
//     let xs = $loaddata "xs.in" in mean (scale 2 xs)

#include <cstdio>

#include "tools/script_value.h"

namespace raido::tools {

/// Evaluates an expression whose functions are the server's entry points. Paths in it start from
/// `folder`, which is empty or ends in a slash, and syntax errors are reported as being in the file
/// `source`. What the program logs or traces is written to `log`, unless that is null.
ScriptValue evaluate_script(Server& server, std::string_view text, const std::string& source,
                            const std::string& folder, std::FILE* log = nullptr);

/// The names in an expression that must be entry points. Syntax errors are reported as above.
Words functions_in_script(std::string_view text, const std::string& source);

}  // namespace raido::tools
