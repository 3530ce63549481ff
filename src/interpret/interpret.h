#pragma once

#include "interpret/datum.h"
#include "ir/program.h"

namespace raido::interpret {

/// Runs an entry point of a program at any stage of compilation, on the leaves of its arguments,
/// and gives the leaves of its result. May overwrite the arguments. Throws a RunError if a check
/// fails. Traces go to standard output.
std::vector<Datum> run(const ir::Program& program, const ir::EntryPoint& entry,
                       const std::vector<Datum>& arguments);

}  // namespace raido::interpret
