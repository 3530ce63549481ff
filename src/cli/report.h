#pragma once

#include "cli/options.h"
#include "support/error.h"

namespace raido::cli {

/// `--error-format`, which decides how the functions below print.
Option error_format_option();

/// Prints to standard error, each distinct diagnostic once.
void report(const std::vector<Diagnostic>& diagnostics, std::string_view severity);
/// For a fault that has no place in a program.
void report(std::string_view name, std::string_view message);

}  // namespace raido::cli
