#pragma once

#include "codegen/api/types.h"
#include "codegen/emit/functions.h"

namespace raido::codegen {

/// Defines `rd_the_program`, from which the run-time system knows the types and entry points.
std::string program_tables(const ir::Program& program, const ApiTypes& types,
                           const Functions& functions, bool threaded);

}  // namespace raido::codegen
