#pragma once

#include <string_view>
#include <vector>

namespace raido::cli {

/// A subcommand. Each file of this folder defines one at namespace scope, which registers it.
struct Command {
  /// `argv[0]` is the subcommand's name, as `getopt_long` expects. Returns the exit status.
  using Main = int (*)(int argc, char** argv);

  Command(std::string_view name, std::string_view summary, Main main);

  std::string_view name;
  std::string_view summary;
  Main main;
};

/// What `--version` prints.
std::string_view version_text();

}  // namespace raido::cli
