#include "tools/script.h"

#include <fmt/format.h>

#include "cli/c_flags.h"
#include "cli/command.h"
#include "cli/harness_options.h"
#include "support/file.h"
#include "support/text.h"

namespace raido::cli {
namespace {

void print_script_value(tools::Server& server, const tools::ScriptValue& value, bool is_binary) {
  if (!is_binary) {
    fmt::print("{}\n", tools::text_of(server, value));
    return;
  }
  for (const tools::Server::Variable& variable : tools::variables_of(server, value)) {
    fmt::print("{}", tools::binary(server.values_of(variable)));
  }
}

int script(int argc, char** argv) {
  tools::HarnessOptions options;
  Words expressions;
  bool is_binary = false;
  bool is_compiled = false;
  bool shows_log = false;
  const auto logging = [&](const char* option) {
    return [&, option](const std::string&) {
      options.program_options.emplace_back(option);
      shows_log = true;
    };
  };
  const Words words = parse_options(
      argc, argv, "[options] PROGRAM [EXPRESSION]",
      {{'e', "expression", "TEXT", "Evaluate this. Only the last value is printed.",
        [&](const std::string& written) { expressions.push_back(written); }},
       {'f', "file", "FILE", "Evaluate what is in this file.",
        [&](const std::string& path) {
          expressions.emplace_back(SourceFile(path, read_file(path)).text());
        }},
       flag('b', "binary", "Print the value in the binary format.", is_binary),
       text(0, "backend", "NAME", "Compile with this back end (default: c).", options.backend),
       text(0, "futhark", "PROGRAM", "Use this compiler instead of this executable.",
            options.compiler),
       list("pass-option", "OPTION", "Give this option to the program.", options.program_options),
       list("pass-compiler-option", "OPTION", "Give this option to the compiler.",
            options.compiler_options),
       strict_option(options.is_strict),
       flag(0, "skip-compilation", "Use the server that is beside the program.", is_compiled),
       {'D', "debug", nullptr, "Run the program with -D.", logging("-D")},
       {'L', "log", nullptr, "Run the program with -L.", logging("-L")},
       flag('v', "verbose", "Show what the program logs and traces.", shows_log)});
  if (words.size() == 2) {
    expressions.push_back(words[1]);
  }
  if (words.empty() || words.size() > 2 || expressions.empty()) {
    throw UserError("expected a program and an expression; see `raido script --help`");
  }
  const std::string executable = tools::executable_beside(words[0]);
  if (!is_compiled && words[0].ends_with(".fut")) {
    for (const std::string& expression : expressions) {
      for (const std::string& function : tools::functions_in_script(expression, "<expression>")) {
        options.compiler_options.push_back("--entry-point=" + function);
      }
    }
    warn_of_c_flags(options);
    tools::Harness(options, words[0], {}, executable).compile();
  }
  options.program_options.insert(options.program_options.begin(), executable);
  tools::Server server(options.program_options, shows_log);
  try {
    tools::ScriptValue value;
    for (const std::string& expression : expressions) {
      value = tools::evaluate_script(server, expression, "<expression>", "",
                                     shows_log ? stderr : nullptr);
    }
    print_script_value(server, value, is_binary);
  } catch (const tools::CommandFailure& failure) {
    throw RunError(std::string(trimmed(failure.what())));
  }
  server.finish();
  return 0;
}

const Command script_command("script", "Call a compiled program's entry points from an expression.",
                             script);

}  // namespace
}  // namespace raido::cli
