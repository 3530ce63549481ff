#pragma once

#include "api/types.h"

namespace raido::api {

/// The declarations of a library's JavaScript module, for TypeScript. They describe what
/// runtime/javascript/library.js makes of the program's manifest.
std::string typescript_declarations(const ir::Program& program, const ApiTypes& types);

}  // namespace raido::api
