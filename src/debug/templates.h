#pragma once

#include <functional>
#include <string>

namespace raido::debug {

/// For the REPL's `:format`: replaces each `{expression}` in the text by what `evaluate` gives for
/// it. An expression may have braces of its own. Throws a UserError if one is never closed.
std::string fill_template(std::string_view text,
                          const std::function<std::string(const std::string&)>& evaluate);

}  // namespace raido::debug
