#pragma once

// The interpreter, which runs core IR without generating code.

#include <cstdio>

#include "interpret/datum.h"
#include "ir/program.h"

namespace raido::interpret {

/// Runs an entry point of a program at any stage of compilation. Arguments and results are
/// *leaves*: the scalars and arrays of scalars that records and sums are flattened into. May
/// overwrite the arguments. Throws a RunError if a check fails. `traces` may be null.
/// If `stop` is not null, throws `Cancelled` once that is not 0.
std::vector<Datum> run(const ir::Program& program, const ir::EntryPoint& entry,
                       const std::vector<Datum>& arguments, std::FILE* traces = stdout,
                       const volatile int* stop = nullptr);

}  // namespace raido::interpret
