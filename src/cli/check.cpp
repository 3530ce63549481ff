#include "check/check.h"

#include <fmt/format.h>

#include "cli/command.h"
#include "cli/options.h"

namespace raido::cli {
namespace {

int run(int argc, char** argv) {
  bool is_quiet = false;
  bool is_strict = false;
  const std::string path =
      only_program(parse_options(argc, argv, "[options] PROGRAM",
                                 {flag('w', nullptr, "Print no warnings.", is_quiet),
                                  flag('W', nullptr, "The same as -w.", is_quiet),
                                  flag(0, "Werror", "Treat warnings as errors.", is_strict)}));
  const check::Program program = check::check_program(path);
  if (is_strict && !program.warnings.empty()) {
    throw CompileError(program.warnings);
  }
  if (!is_quiet) {
    for (const Diagnostic& warning : program.warnings) {
      fmt::print(stderr, "{}", render(warning, "warning"));
    }
  }
  return 0;
}

const Command command("check", "Check that a program is well formed.", run);

}  // namespace
}  // namespace raido::cli
