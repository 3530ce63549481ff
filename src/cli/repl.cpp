#include <editline/readline.h>
#include <fmt/format.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include "cli/command.h"
#include "cli/options.h"
#include "support/text.h"
#include "tools/session.h"

namespace raido::cli {
namespace {

constexpr std::string_view help = R"(Enter an expression or a declaration on one line, or a command:
  :load FILE      Start again from what the file defines. Without a file, reload.
  :type EXPR      Show an expression's type.
  :browse MODULE  List what a module has. Without a module, list all that is in scope.
  :cd FOLDER      Change the working folder.
  :pwd            Show it.
  :help           Show this.
  :quit           Leave.
)";

/// The line editor's callbacks have no other way to it.
const tools::Session* current_session = nullptr;

std::vector<std::string> completions(const std::string& start) {
  const std::size_t dot = start.rfind('.');
  try {
    std::vector<std::string> names = dot == std::string::npos
                                         ? current_session->names()
                                         : current_session->members_of(start.substr(0, dot));
    std::erase_if(names, [&](const std::string& name) { return !name.starts_with(start); });
    return names;
  } catch (const UserError&) {
    return {};
  }
}

char* next_completion(const char* start, int state) {
  static std::vector<std::string> names;
  if (std::string_view(rl_line_buffer).starts_with(":l") ||
      std::string_view(rl_line_buffer).starts_with(":c")) {
    return rl_filename_completion_function(start, state);
  }
  if (state == 0) {
    names = completions(start);
  }
  return state < std::ssize(names) ? strdup(names[state].c_str()) : nullptr;
}

/// Empty where history is not kept.
std::string history_path() {
  const char* home = std::getenv("HOME");
  return home != nullptr && isatty(STDIN_FILENO) != 0 ? fmt::format("{}/.raido_history", home) : "";
}

volatile std::sig_atomic_t was_interrupted = 0;

/// Ctrl-C then drops the line or ends the evaluation, and not the session.
void catch_interrupts() {
  struct sigaction action{};
  action.sa_handler = [](int) { was_interrupted = 1; };
  sigaction(SIGINT, &action, nullptr);
}

std::optional<std::string> read_line(const std::string& prompt) {
  // The line editor prompts only at a terminal.
  fmt::print("{}", isatty(STDIN_FILENO) != 0 ? "" : prompt);
  std::fflush(stdout);
  was_interrupted = 0;
  const std::unique_ptr<char, void (*)(void*)> line(readline(prompt.c_str()), std::free);
  if (line == nullptr && was_interrupted != 0) {
    fmt::print("\n");
    return "";
  }
  if (line == nullptr) {
    return std::nullopt;
  }
  add_history(line.get());
  if (const std::string path = history_path(); !path.empty()) {
    write_history(path.c_str());
  }
  return std::string(trimmed(line.get()));
}

void show_failure(const std::exception& error) {
  fmt::print("{}\n", trimmed(error.what()));
}

/// Evaluates in a copy of the process, so that Ctrl-C ends the evaluation and not the session.
void show_value(const tools::Session& session, const std::string& expression) {
  std::fflush(stdout);
  const pid_t child = fork();
  if (child < 0) {
    throw UserError(fmt::format("cannot start a process: {}", std::strerror(errno)));
  }
  if (child == 0) {
    std::signal(SIGINT, SIG_DFL);
    try {
      fmt::print("{}\n", session.value_of(expression));
    } catch (const std::exception& error) {
      show_failure(error);
    }
    std::fflush(stdout);
    _exit(0);
  }
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  if (WIFSIGNALED(status)) {
    fmt::print("\n{}\n", strsignal(WTERMSIG(status)));
  }
}

/// Returns whether to go on.
bool obey(const std::string& line, tools::Session& session, std::string& path) {
  const std::string word = words_of(line).front();
  const std::string rest(trimmed(line.substr(word.size())));
  const auto is = [&](std::string_view name) { return word.size() > 1 && name.starts_with(word); };
  if (is(":load")) {
    const std::string wanted = rest.empty() ? path : rest;
    session = tools::Session(wanted, true, session.is_strict());
    path = wanted;
  } else if (is(":type")) {
    fmt::print("{} : {}\n", rest, session.type_of(rest));
  } else if (is(":browse")) {
    fmt::print("{}\n", fmt::join(rest.empty() ? session.names() : session.members_of(rest), " "));
  } else if (is(":cd")) {
    if (chdir(rest.c_str()) != 0) {
      throw UserError(fmt::format("cannot enter {}: {}", rest, std::strerror(errno)));
    }
  } else if (is(":pwd")) {
    const std::unique_ptr<char, void (*)(void*)> folder(getcwd(nullptr, 0), std::free);
    fmt::print("{}\n", folder != nullptr ? folder.get() : std::strerror(errno));
  } else if (!is(":quit")) {
    fmt::print("{}", help);
  }
  return !is(":quit");
}

int repl(int argc, char** argv) {
  bool is_strict = false;
  const std::vector<std::string> files =
      parse_options(argc, argv, "[options] [PROGRAM]", {strict_option(is_strict)});
  std::string path = files.empty() ? "" : only_program(files);
  tools::Session session(path, true, is_strict);
  current_session = &session;
  rl_completion_entry_function = next_completion;
  if (const std::string history = history_path(); !history.empty()) {
    stifle_history(1000);
    read_history(history.c_str());
  }
  if (isatty(STDIN_FILENO) != 0) {
    catch_interrupts();
    fmt::print("{}Enter :help for help.\n", version_text());
  }
  for (int count = 0;
       const std::optional<std::string> line = read_line(fmt::format("[{}]> ", count)); ++count) {
    try {
      if (line->starts_with(':')) {
        if (!obey(*line, session, path)) {
          break;
        }
      } else if (tools::Session::is_declaration(*line)) {
        session.declare(*line);
      } else {
        show_value(session, *line);
      }
    } catch (const std::runtime_error& error) {
      show_failure(error);
    }
  }
  current_session = nullptr;
  fmt::print("\n");
  return 0;
}

const Command repl_command("repl", "Interpret expressions and declarations as they are typed.",
                           repl);

}  // namespace
}  // namespace raido::cli
