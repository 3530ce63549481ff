#pragma once

// The state behind `raido repl` and `raido eval`.

#include <string>
#include <vector>

#include "check/tree/program.h"

namespace raido::tools {

/// A program that grows a declaration at a time, and in whose scope expressions are interpreted.
/// Each function throws a UserError for bad text, and then changes nothing.
class Session {
 public:
  /// Starts from all that the file defines, local names too; or from nothing, if `path` is empty.
  explicit Session(const std::string& path = "", bool warns = true, bool is_strict = false);

  /// See `check::Options`.
  bool is_strict() const { return is_strict_; }

  /// Whether the text parses as declarations.
  static bool is_declaration(const std::string& text);

  /// Later declarations may shadow earlier ones.
  void declare(const std::string& text);
  /// In the syntax of source programs. Throws a RunError if a check fails.
  std::string value_of(const std::string& expression) const;
  std::string type_of(const std::string& expression) const;

  /// The values and modules in scope, for completion.
  const std::vector<std::string>& names() const { return names_; }
  /// The values and modules in a module, as `module.name`.
  std::vector<std::string> members_of(const std::string& module) const;

 private:
  check::Program check(const std::string& before, const std::string& text,
                       const std::string& after) const;
  void learn_names(const check::Program& program);

  std::string path_;
  std::string source_;  ///< The text of the file and of all declarations so far.
  std::vector<std::string> names_;
  bool is_strict_;
};

}  // namespace raido::tools
