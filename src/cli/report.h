#pragma once

#include "cli/options.h"
#include "driver/pipeline.h"

namespace raido::cli {

/// `--error-format`, which decides how the functions below print.
Option error_format_option();

/// Prints to standard error, each distinct diagnostic once.
void report(const std::vector<Diagnostic>& diagnostics, std::string_view severity);
/// For a fault that has no place in a program.
void report(std::string_view name, std::string_view message);

/// As `driver::compile`, but its warnings go through `report`.
driver::Compilation compile_and_report(const std::string& path, driver::PipelineOptions options);

}  // namespace raido::cli
