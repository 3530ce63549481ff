#pragma once

// Interprets a program on data from a file, as its compiled executable would run.

#include <cstdio>
#include <functional>

#include "interpret/interpret.h"

namespace raido::interpret {

/// Reads an entry point's arguments in the text or binary data format, runs it, and prints its
/// results as text, one on each line. Throws a RunError for bad data or a failed check.
void run_on_streams(const ir::Program& program, std::string_view entry_name, std::FILE* input,
                    std::FILE* output);

/// The same, but `run` turns the arguments into the results.
void run_on_streams(
    const ir::Program& program, std::string_view entry_name, std::FILE* input, std::FILE* output,
    const std::function<std::vector<Datum>(const ir::EntryPoint&, const std::vector<Datum>&)>& run);

}  // namespace raido::interpret
