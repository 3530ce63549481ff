#include <fmt/format.h>

#include "cli/command.h"
#include "cli/report.h"
#include "debug/console.h"
#include "debug/terminal.h"
#include "driver/pipeline.h"
#include "interpret/streams.h"

namespace raido::cli {
namespace {

int run(int argc, char** argv) {
  std::string entry = "main";
  bool quiet = false;
  bool debugs = false;
  driver::PipelineOptions options;
  const std::string path = only_program(parse_options(
      argc, argv, "[options] PROGRAM < ARGUMENTS",
      {text('e', "entry-point", "NAME", "Run this entry point instead of `main`.", entry),
       flag(0, "debug", "Stop at #[break] and at a failed check, and debug at the terminal.",
            debugs),
       flag(0, "trap-nan", "Fail where an operation makes a NaN; with --debug, stop there.",
            options.traps_nans),
       flag('w', "no-warnings", "Print no warnings.", quiet), strict_option(options.is_strict)}));
  const check::Program source = check::check_program(path, {.is_strict = options.is_strict});
  const driver::Compilation compilation = driver::compile(source, options);
  if (!quiet) {
    report(compilation.warnings, "warning");
  }
  if (debugs && debug::has_terminal()) {
    const debug::ConsoleOptions console{.is_strict = options.is_strict,
                                        .stops_at_nans = options.traps_nans,
                                        .stops_at_failures = true};
    interpret::run_on_streams(compilation.program, entry, stdin, stdout,
                              [&](const ir::EntryPoint& chosen, const auto& arguments) {
                                return debug::run_at_terminal(source, chosen.name, arguments,
                                                              console);
                              });
    return 0;
  }
  if (debugs && !quiet) {
    fmt::print(stderr, "There is no terminal to debug at, so the program will not stop.\n");
  }
  interpret::run_on_streams(compilation.program, entry, stdin, stdout);
  return 0;
}

const Command run_command("run", "Interpret a program.", run);

}  // namespace
}  // namespace raido::cli
