#include "check/check.h"

#include <algorithm>

#include "cli/command.h"
#include "cli/report.h"
#include "driver/pipeline.h"

namespace raido::cli {
namespace {

/// Whether lowering could find an operator to warn of.
bool may_fold(const check::Program& program) {
  return std::ranges::any_of(program.files, [](const check::File& file) {
    const std::string_view text = file.source->text();
    return !file.is_built_in && (text.find("reduce") != std::string_view::npos ||
                                 text.find("scan") != std::string_view::npos);
  });
}

int check_file(int argc, char** argv) {
  bool is_quiet = false;
  bool warnings_are_errors = false;
  check::Options options;
  const std::string path = only_program(
      parse_options(argc, argv, "[options] PROGRAM",
                    {flag('w', nullptr, "Print no warnings.", is_quiet),
                     flag('W', nullptr, "The same as -w.", is_quiet),
                     flag(0, "Werror", "Treat warnings as errors.", warnings_are_errors),
                     strict_option(options.is_strict), error_format_option()}));
  const check::Program program = check::check_program(path, options);
  if (is_quiet && !warnings_are_errors) {
    return 0;
  }
  const std::vector<Diagnostic> warnings =
      may_fold(program) ? driver::compile(program, {.passes = std::vector<std::string>()}).warnings
                        : program.warnings;
  if (warnings_are_errors && !warnings.empty()) {
    throw CompileError(warnings);
  }
  report(warnings, "warning");
  return 0;
}

const Command check_command("check", "Check that a program is well formed.", check_file);

}  // namespace
}  // namespace raido::cli
