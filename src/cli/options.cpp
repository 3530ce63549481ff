#include "cli/options.h"

#include <fmt/format.h>
#include <getopt.h>

#include <algorithm>
#include <cstdlib>
#include <deque>

#include "cli/command.h"
#include "support/error.h"

namespace raido::cli {
namespace {

std::string spelling(const Option& option) {
  std::string text = option.letter != 0 ? fmt::format("-{}", option.letter) : "";
  if (option.name != nullptr) {
    text += fmt::format("{}--{}", text.empty() ? "    " : ", ", option.name);
  }
  return option.argument != nullptr ? text + " " + option.argument : text;
}

/// The long forms that `getopt_long` is to prefer to any abbreviation of another option.
std::vector<std::string> exact_names(const Option& option) {
  if (option.name == nullptr) {
    return {};
  }
  std::vector<std::string> names = {option.name};
  while (option.owns_abbreviations && names.back().size() > 1) {
    names.push_back(names.back().substr(0, names.back().size() - 1));
  }
  return names;
}

[[noreturn]] void print_and_exit(std::string_view text) {
  fmt::print("{}", text);
  std::exit(0);
}

std::string help_text(std::string_view command, std::string_view usage,
                      const std::vector<Option>& options) {
  std::string text = fmt::format("Usage: raido {} {}\n\nOptions:\n", command, usage);
  for (const Option& option : options) {
    text += fmt::format("  {:<29}  {}\n", spelling(option), option.help);
  }
  return text;
}

}  // namespace

Option flag(char letter, const char* name, std::string_view help, bool& target) {
  return {letter, name, nullptr, help, [&target](const std::string&) { target = true; }};
}

Option text(char letter, const char* name, const char* argument, std::string_view help,
            std::string& target) {
  return {letter, name, argument, help, [&target](const std::string& value) { target = value; }};
}

Option owning_abbreviations(Option option) {
  option.owns_abbreviations = true;
  return option;
}

Option strict_option(bool& target) {
  return flag(0, "strict", "Keep to Futhark: no size arithmetic, and no /raido/ imports.", target);
}

std::vector<std::string> parse_options(int argc, char** argv, std::string_view usage,
                                       std::vector<Option> options) {
  options.push_back({'h', "help", nullptr, "Print this help.", [&](const std::string&) {
                       print_and_exit(help_text(argv[0], usage, options));
                     }});
  options.push_back({'V', "version", nullptr, "Print the version.",
                     [](const std::string&) { print_and_exit(version_text()); }});

  constexpr int first_long_code = 256;
  std::string letters = ":";
  std::vector<option> names;
  std::deque<std::string> spellings;
  for (std::size_t position = 0; position < options.size(); ++position) {
    const Option& each = options[position];
    if (each.letter != 0) {
      letters += fmt::format("{}{}", each.letter, each.argument != nullptr ? ":" : "");
    }
    for (std::string& name : exact_names(each)) {
      names.push_back({spellings.emplace_back(std::move(name)).c_str(),
                       each.argument != nullptr ? required_argument : no_argument, nullptr,
                       first_long_code + static_cast<int>(position)});
    }
  }
  names.push_back({});

  optind = 0;
  for (int code = 0;
       (code = getopt_long(argc, argv, letters.c_str(), names.data(), nullptr)) >= 0;) {
    if (code == '?' || code == ':') {
      const bool is_letter = optopt > 0 && optopt < first_long_code;
      throw UserError(
          fmt::format("option {} {}; see `raido {} --help`",
                      is_letter ? fmt::format("-{}", static_cast<char>(optopt)) : argv[optind - 1],
                      code == ':' ? "needs an argument" : "is unknown or ambiguous", argv[0]));
    }
    const auto has_letter = [code](const Option& each) { return each.letter == code; };
    const Option& chosen = code >= first_long_code
                               ? options[code - first_long_code]
                               : *std::find_if(options.begin(), options.end(), has_letter);
    chosen.apply(optarg != nullptr ? optarg : "");
  }
  return {argv + optind, argv + argc};
}

std::string only_program(const std::vector<std::string>& arguments) {
  if (arguments.size() != 1) {
    throw UserError(fmt::format("expected one program, but got {}", arguments.size()));
  }
  return arguments[0];
}

}  // namespace raido::cli
