#include <fmt/format.h>

#include "cli/command.h"
#include "cli/options.h"
#include "debug/console.h"
#include "debug/terminal.h"

namespace raido::cli {
namespace {

int repl(int argc, char** argv) {
  debug::ConsoleOptions options{.stops_at_failures = debug::reads_terminal()};
  const std::vector<std::string> files = parse_options(
      argc, argv, "[options] [PROGRAM]",
      {flag(0, "debug", "Stop at failed checks even if the input is not a terminal.",
            options.stops_at_failures),
       flag(0, "trap-nan", "Stop where an operation makes a NaN.", options.stops_at_nans),
       strict_option(options.is_strict)});
  const std::string path = files.empty() ? "" : only_program(files);
  if (debug::reads_terminal()) {
    fmt::print("{}Enter :help for help.\n", version_text());
  }
  debug::run_repl(path, options);
  return 0;
}

const Command repl_command("repl", "Interpret expressions and declarations as they are typed.",
                           repl);

}  // namespace
}  // namespace raido::cli
