#include <fmt/format.h>

#include <filesystem>

#include "check/workspace.h"
#include "cli/command.h"
#include "cli/report.h"
#include "doc/site.h"
#include "support/file.h"
#include "tools/system.h"

namespace raido::cli {
namespace {

/// Throws the errors of the first program that has any.
std::vector<const check::Unit*> units_to_document(check::Workspace& workspace,
                                                  const std::vector<std::string>& paths) {
  std::vector<const check::Unit*> units;
  for (const std::string& path : paths) {
    const auto unit = workspace.check(path);
    if (!unit->is_sound) {
      check::program_of(unit);
    }
    units.push_back(unit.get());
  }
  return units;
}

int document(int argc, char** argv) {
  namespace fs = std::filesystem;
  std::string output;
  bool is_verbose = false;
  bool is_strict = false;
  bool wants_library = false;
  const std::vector<std::string> arguments = parse_options(
      argc, argv, "[options] -o OUTPUT FOLDER",
      {text('o', "output-directory", "OUTPUT", "The folder to write the pages in.", output),
       flag(0, "library", "Add all of the standard library. FOLDER may then be left out.",
            wants_library),
       flag('v', "verbose", "Name each file that is written.", is_verbose),
       strict_option(is_strict), error_format_option()});
  if (output.empty()) {
    throw UserError("name the folder for the pages with -o");
  }
  if (arguments.size() > 1 || (arguments.empty() && !wants_library)) {
    throw UserError("name one folder of programs to document");
  }

  // It is never freed, since the errors that are thrown from here point into its files.
  static auto& workspace = *new check::Workspace({.is_strict = is_strict, .is_for_editor = true});
  std::vector<const check::Unit*> units;
  fs::path folder = ".";
  std::string title = "Raido's prelude and standard library";
  if (!arguments.empty()) {
    units = units_to_document(workspace, tools::find_programs(arguments));
    folder = fs::is_directory(arguments[0]) ? fs::path(arguments[0])
                                            : fs::absolute(arguments[0]).parent_path();
    title = fs::canonical(folder).filename();
  }
  for (const std::string& module : wants_library ? check::library_modules() : Words()) {
    units.push_back(workspace.built_in(module + ".fut").get());
  }
  const doc::Site site = doc::make_site(units, folder, title);
  report(site.warnings, "warning");
  for (const auto& [name, contents] : site.files) {
    const fs::path path = fs::path(output) / name;
    fs::create_directories(path.parent_path());
    write_file(path, contents);
    if (is_verbose) {
      fmt::print(stderr, "Wrote {}\n", path.native());
    }
  }
  return 0;
}

const Command doc_command("doc", "Write HTML pages from the doc comments of programs.", document);

}  // namespace
}  // namespace raido::cli
