#include <fmt/format.h>

#include "cli/command.h"
#include "cli/options.h"
#include "tools/session.h"

namespace raido::cli {
namespace {

int eval(int argc, char** argv) {
  std::string path;
  bool is_quiet = false;
  bool is_strict = false;
  const std::vector<std::string> expressions = parse_options(
      argc, argv, "[options] EXPRESSIONS",
      {text('f', "file", "FILE", "Bring this file's definitions into scope.", path),
       flag('w', "no-warnings", "Print no warnings.", is_quiet), strict_option(is_strict)});
  const tools::Session session(path, !is_quiet, is_strict);
  for (const std::string& expression : expressions) {
    fmt::print("{}\n", session.value_of(expression));
  }
  return 0;
}

const Command eval_command("eval", "Interpret expressions.", eval);

}  // namespace
}  // namespace raido::cli
