#pragma once

#include <string>

#include "tools/session.h"

namespace raido::debug {

/// The type of a module expression, for the REPL's `:mtype`. Throws a UserError for bad text.
std::string module_type_of(const tools::Session& session, const std::string& expression);

}  // namespace raido::debug
