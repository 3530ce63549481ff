#pragma once

#include "api/types.h"
#include "print/program.h"

namespace raido::api {

/// Defines `rd_the_program`, from which the run-time system knows the types and entry points.
std::string program_tables(const ir::Program& program, const ApiTypes& types,
                           const loops::Program& lowered, const print::PrintedProgram& code);

}  // namespace raido::api
