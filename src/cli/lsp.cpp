#include "cli/command.h"
#include "cli/options.h"
#include "lsp/server.h"
#include "support/error.h"

namespace raido::cli {
namespace {

int language_server(int argc, char** argv) {
  bool is_ignored = false;
  const std::vector<std::string> rest = parse_options(
      argc, argv, "[options]",
      {flag(0, "stdio", "Use standard input and output, as it does anyway.", is_ignored)});
  if (!rest.empty()) {
    throw UserError("`lsp` takes no files; an editor starts it, and tells it which are open");
  }
  return lsp::serve(RAIDO_VERSION);
}

const Command lsp_command("lsp", "Serve an editor by the Language Server Protocol.",
                          language_server);

}  // namespace
}  // namespace raido::cli
