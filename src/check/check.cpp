#include "check/check.h"

#include "check/workspace.h"
#include "support/file.h"

namespace raido::check {

Program check_program(const std::string& path, const Options& options) {
  return check_source(path, read_file(path), options);
}

Program check_source(const std::string& path, std::string text, const Options& options) {
  Workspace workspace({.is_strict = options.is_strict});
  for (const auto& [imported, contents] : options.imports) {
    workspace.set_text(imported, contents);
  }
  workspace.set_text(path, std::move(text));
  return program_of(workspace.check(path), options.extra_entry_points);
}

}  // namespace raido::check
