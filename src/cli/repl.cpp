// The commands `eval` and `repl`.

#include <editline/readline.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cstring>

#include "cli/command.h"
#include "cli/options.h"
#include "tools/session.h"
#include "tools/text.h"

namespace raido::cli {
namespace {

constexpr std::string_view help = R"(Enter an expression or a declaration on one line, or a command:
  :load FILE    Start again from what the file defines. Without a file, reload.
  :type EXPR    Show an expression's type.
  :help         Show this.
  :quit         Leave.
)";

int eval(int argc, char** argv) {
  std::string path;
  bool is_quiet = false;
  const std::vector<std::string> expressions =
      parse_options(argc, argv, "[options] EXPRESSIONS",
                    {text('f', "file", "FILE", "Bring this file's definitions into scope.", path),
                     flag('w', "no-warnings", "Print no warnings.", is_quiet)});
  const tools::Session session(path, !is_quiet);
  for (const std::string& expression : expressions) {
    fmt::print("{}\n", session.value_of(expression));
  }
  return 0;
}

/// The line editor's callback has no other way to them.
const std::vector<std::string>* completions = nullptr;

char* next_completion(const char* start, int state) {
  static std::size_t next = 0;
  for (next = state == 0 ? 0 : next; next < completions->size();) {
    if (const std::string& name = (*completions)[next++]; name.starts_with(start)) {
      return strdup(name.c_str());
    }
  }
  return nullptr;
}

std::optional<std::string> read_line(const std::string& prompt) {
  const bool is_terminal = isatty(STDIN_FILENO) != 0;
  // The line editor prompts only at a terminal.
  fmt::print("{}", is_terminal ? "" : prompt);
  std::fflush(stdout);
  const std::unique_ptr<char, void (*)(void*)> line(readline(prompt.c_str()), std::free);
  if (line == nullptr) {
    return std::nullopt;
  }
  add_history(line.get());
  return std::string(tools::trimmed(line.get()));
}

/// Returns whether to go on.
bool respond(const std::string& line, tools::Session& session, std::string& path) {
  if (!line.starts_with(':')) {
    if (tools::Session::is_declaration(line)) {
      session.declare(line);
    } else {
      fmt::print("{}\n", session.value_of(line));
    }
    return true;
  }
  const std::string word = tools::words_of(line).front();
  const std::string rest(tools::trimmed(line.substr(word.size())));
  const auto is = [&](std::string_view name) { return word.size() > 1 && name.starts_with(word); };
  if (is(":load")) {
    path = rest.empty() ? path : rest;
    session = tools::Session(path);
  } else if (is(":type")) {
    fmt::print("{} : {}\n", rest, session.type_of(rest));
  } else if (!is(":quit")) {
    fmt::print("{}", help);
  }
  return !is(":quit");
}

int repl(int argc, char** argv) {
  const std::vector<std::string> files = parse_options(argc, argv, "[PROGRAM]", {});
  std::string path = files.empty() ? "" : only_program(files);
  tools::Session session(path);
  completions = &session.names();
  rl_completion_entry_function = next_completion;
  if (isatty(STDIN_FILENO) != 0) {
    fmt::print("{}Enter :help for help.\n", version_text());
  }
  for (int count = 0;
       const std::optional<std::string> line = read_line(fmt::format("[{}]> ", count)); ++count) {
    try {
      if (!respond(*line, session, path)) {
        break;
      }
    } catch (const std::runtime_error& error) {
      fmt::print("{}\n", tools::trimmed(error.what()));
    }
  }
  fmt::print("\n");
  return 0;
}

const Command eval_command("eval", "Interpret expressions.", eval);
const Command repl_command("repl", "Interpret expressions and declarations as they are typed.",
                           repl);

}  // namespace
}  // namespace raido::cli
