// `raido fmt`: formats files in place, or standard input to standard output.

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <iostream>
#include <iterator>

#include "cli/command.h"
#include "cli/report.h"
#include "format/format.h"
#include "format/highlight.h"
#include "support/file.h"
#include "support/scratch.h"

namespace raido::cli {
namespace {

constexpr int not_formatted_status = 1;
constexpr int bad_file_status = 2;

/// Replaces the file that `path` leads to, whole or not at all. Unlike `write_file`, it keeps any
/// links on the way, and the file's mode and owner.
void replace_contents(const std::string& path, std::string_view text) {
  const auto failure = [&](std::string_view cause) {
    return UserError(fmt::format("cannot write {}: {}", path, cause));
  };
  struct stat status{};
  if (stat(path.c_str(), &status) != 0 || access(path.c_str(), W_OK) != 0) {
    throw failure(std::strerror(errno));
  }
  if (!S_ISREG(status.st_mode)) {
    throw failure("it is not a regular file");
  }
  const std::string target = std::filesystem::canonical(path);
  const ScratchFolder scratch(target);
  const std::string draft = scratch.path("formatted");
  write_file(draft, text);
  // Only root may give a file away, but a member of its group can still keep that.
  std::ignore = chown(draft.c_str(), -1, status.st_gid);
  std::ignore = chown(draft.c_str(), status.st_uid, -1);
  if (chmod(draft.c_str(), status.st_mode) != 0 ||
      std::rename(draft.c_str(), target.c_str()) != 0) {
    throw failure(std::strerror(errno));
  }
}

/// Points at the first place where `source`, which was read from `bytes`, differs from `wanted`.
Diagnostic first_difference(const SourceFile& source, std::string_view bytes,
                            std::string_view wanted) {
  const std::string_view text = source.text();
  const auto offset =
      static_cast<std::uint32_t>(std::ranges::mismatch(text, wanted).in1 - text.begin());
  Diagnostic diagnostic{"not-formatted", {&source, offset, offset}, "this is not formatted"};
  // These causes cannot be seen in the excerpt.
  if (bytes.size() != text.size()) {
    diagnostic.notes.push_back({{}, "the file starts with a byte-order mark"});
  }
  if (bytes.find('\r') != std::string_view::npos) {
    diagnostic.notes.push_back({{}, "the file has carriage returns; lines end with a line feed"});
  }
  if (!text.empty() && !text.ends_with('\n')) {
    diagnostic.notes.push_back({{}, "the last line has no line feed"});
  }
  return diagnostic;
}

using FormattedSink = std::function<void(const std::string& text)>;

/// Checks `bytes`, or else gives their formatted text to `sink`. Returns the exit status.
int format_text(const std::string& name, const std::string& bytes, bool only_checks,
                const FormattedSink& sink) {
  const SourceFile source(name, bytes);
  try {
    const std::string text = format::formatted(source);
    if (!only_checks) {
      sink(text);
    } else if (text != bytes) {
      report({first_difference(source, bytes, text)}, "error");
      return not_formatted_status;
    }
    return 0;
  } catch (const CompileError& error) {
    report(error.diagnostics(), "error");
    return bad_file_status;
  }
}

int format_file(const std::string& path, bool only_checks) {
  try {
    const std::string bytes = read_file(path);
    return format_text(path, bytes, only_checks, [&](const std::string& text) {
      if (text != bytes) {
        replace_contents(path, text);
      }
    });
  } catch (const UserError& error) {
    report("command-failed", error.what());
    return bad_file_status;
  }
}

bool output_takes_colour() {
  const char* no_colour = std::getenv("NO_COLOR");
  const char* terminal = std::getenv("TERM");
  return isatty(STDOUT_FILENO) != 0 && (no_colour == nullptr || *no_colour == '\0') &&
         (terminal == nullptr || std::string_view(terminal) != "dumb");
}

int format_standard_input(bool only_checks) {
  const std::string name = "<stdin>";
  const std::string bytes(std::istreambuf_iterator<char>(std::cin), {});
  // An editor that pipes its buffer through would take part of the text for all of it.
  if (std::ferror(stdin) != 0) {
    throw UserError(fmt::format("cannot read standard input: {}", std::strerror(errno)));
  }
  return format_text(name, bytes, only_checks, [&](const std::string& text) {
    fmt::print("{}", output_takes_colour() ? format::highlighted({name, text}) : text);
  });
}

int format_files(int argc, char** argv) {
  bool only_checks = false;
  const std::vector<std::string> paths = parse_options(
      argc, argv, "[options] [FILES]",
      {flag(0, "check", "Change nothing, but fail if a file is not formatted.", only_checks),
       error_format_option()});
  if (paths.empty()) {
    return format_standard_input(only_checks);
  }
  int status = 0;
  for (const std::string& path : paths) {
    status = std::max(status, format_file(path, only_checks));
  }
  return status;
}

const Command fmt_command("fmt", "Format programs in the standard style.", format_files);

}  // namespace
}  // namespace raido::cli
