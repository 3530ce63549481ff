#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace raido::cli {

struct Option {
  char letter;           ///< 0 where there is only a long form.
  const char* name;      ///< Null where there is only a short form.
  const char* argument;  ///< How help names the argument; null for a flag.
  std::string_view help;
  std::function<void(const std::string& argument)> apply;
  /// Its abbreviations mean it even where another option starts the same, so that a new option does
  /// not break the commands that users have written.
  bool owns_abbreviations = false;
};

/// An option without an argument that sets `target`.
Option flag(char letter, const char* name, std::string_view help, bool& target);

/// An option whose argument is stored in `target`.
Option text(char letter, const char* name, const char* argument, std::string_view help,
            std::string& target);

/// The option, with `owns_abbreviations` set.
Option owning_abbreviations(Option option);

/// `--strict`, which every command that checks a program has.
Option strict_option(bool& target);

/// Applies the options, which may be abbreviated, and returns the other arguments. Answers
/// `--help` and `--version` and exits. `usage` is what follows the command's name in the help.
std::vector<std::string> parse_options(int argc, char** argv, std::string_view usage,
                                       std::vector<Option> options);

/// The one program among `arguments`; throws a UserError if there is not exactly one.
std::string only_program(const std::vector<std::string>& arguments);

}  // namespace raido::cli
