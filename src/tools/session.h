#pragma once

// The state behind `raido repl` and `raido eval`.

#include <cstdio>
#include <functional>
#include <string>
#include <vector>

#include "check/check.h"

namespace raido::tools {

/// A program that grows a declaration at a time, and in whose scope expressions are interpreted.
/// Each function throws a UserError for bad text, and then changes nothing.
class Session {
 public:
  /// Starts from all that the file defines, local names too; or from nothing, if `path` is empty.
  explicit Session(const std::string& path = "", bool warns = true, bool is_strict = false);
  /// Starts from a file that would be at `path` and holds `text`, such as an editor's buffer. It
  /// prints no warnings. A fault in that text or its imports is thrown as a CompileError.
  static Session of_text(const std::string& path, std::string text, check::Options options);

  /// The definition that an expression becomes.
  static constexpr std::string_view expression_name = "the_expression''";

  const check::Options& options() const { return options_; }
  /// The offset at which the file's own text ends, and what was added to it begins.
  std::size_t file_size() const { return file_size_; }

  /// Whether the text parses as declarations.
  static bool is_declaration(const std::string& text);

  /// Later declarations may shadow earlier ones.
  void declare(const std::string& text);
  /// In the syntax of source programs. Throws a RunError if a check fails. `#[trace]` prints to
  /// `traces`, unless that is null.
  std::string value_of(const std::string& expression, std::FILE* traces = stdout) const;
  /// The same, but `run` computes and shows the value, which is its program's one entry point.
  std::string value_by(const std::string& expression,
                       const std::function<std::string(const check::Program&)>& run) const;
  std::string type_of(const std::string& expression) const;

  /// The values and modules in scope, for completion.
  const std::vector<std::string>& names() const { return names_; }
  /// The values and modules in a module, as `module.name`.
  std::vector<std::string> members_of(const std::string& module) const;

  /// Checks the program with `before`, `text` and `after` at its end. Errors in those are reported
  /// as if `text` were a file of its own.
  check::Program check(const std::string& before, const std::string& text,
                       const std::string& after) const;

 private:
  Session(const std::string& path, std::string text, check::Options options, bool warns);
  void learn_names(const check::Program& program);

  std::string path_;
  std::string source_;  ///< The text of the file and of all declarations so far.
  std::size_t file_size_;
  check::Options options_;
  std::vector<std::string> names_;
};

}  // namespace raido::tools
