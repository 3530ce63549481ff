// Implements terminal.h, with libedit.

#include "debug/terminal.h"

#include <editline/readline.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/wait.h>
#include <unistd.h>

#include <clocale>
#include <cstring>
#include <memory>

#include "support/error.h"

namespace raido::debug {
namespace {

/// The line editor's callbacks have no other way to it.
std::function<Words(const std::string&)> completer;

volatile std::sig_atomic_t was_interrupted = 0;

/// Whether the line starts with a command that takes a path, in full or cut short.
bool wants_path(std::string_view line) {
  const std::string_view word = line.substr(0, line.find(' '));
  return word.size() > 1 &&
         (std::string_view(":load").starts_with(word) || std::string_view(":cd").starts_with(word));
}

char* next_completion(const char* start, int state) {
  static Words names;
  if (wants_path(rl_line_buffer)) {
    return rl_filename_completion_function(start, state);
  }
  if (state == 0) {
    names = completer(start);
  }
  return state < std::ssize(names) ? strdup(names[state].c_str()) : nullptr;
}

/// Empty where history is not kept.
std::string history_path() {
  const char* home = std::getenv("HOME");
  return home != nullptr && reads_terminal() ? fmt::format("{}/.raido_history", home) : "";
}

std::string read_to_end(int descriptor) {
  std::string text;
  char buffer[4096];
  while (true) {
    const ssize_t count = read(descriptor, buffer, sizeof buffer);
    if (count > 0) {
      text.append(buffer, count);
    } else if (count == 0 || errno != EINTR) {
      return text;
    }
  }
}

int open_terminal() {
  return open("/dev/tty", O_RDWR | O_CLOEXEC);
}

}  // namespace

bool reads_terminal() {
  return isatty(STDIN_FILENO) != 0;
}

void start_line_editor(std::function<Words(const std::string&)> complete) {
  // Source text is UTF-8, and the line editor drops whatever its locale has no character for.
  std::setlocale(LC_CTYPE, "C.UTF-8");
  completer = std::move(complete);
  rl_completion_entry_function = next_completion;
  reload_history();
}

void reload_history() {
  if (reads_terminal()) {
    stifle_history(1000);
  }
  // Lines that could not be saved would be lost.
  if (const std::string path = history_path(); access(path.c_str(), R_OK | W_OK) == 0) {
    clear_history();
    read_history(path.c_str());
  }
}

std::optional<std::string> read_line(const std::string& prompt) {
  // The line editor prompts only at a terminal.
  fmt::print("{}", reads_terminal() ? "" : prompt);
  std::fflush(stdout);
  was_interrupted = 0;
  const std::unique_ptr<char, void (*)(void*)> typed(readline(prompt.c_str()), std::free);
  if (typed == nullptr && was_interrupted != 0) {
    fmt::print("\n");
    return read_line(prompt);
  }
  if (typed == nullptr) {
    return std::nullopt;
  }
  const std::string line(trimmed(typed.get()));
  if (!line.empty()) {
    add_history(typed.get());
  }
  if (const std::string path = history_path(); !path.empty()) {
    write_history(path.c_str());
  }
  return line;
}

CaughtInterrupts::CaughtInterrupts() {
  struct sigaction action{};
  action.sa_handler = [](int) { was_interrupted = 1; };
  sigaction(SIGINT, reads_terminal() ? &action : nullptr, &usual_);
}

CaughtInterrupts::~CaughtInterrupts() {
  sigaction(SIGINT, &usual_, nullptr);
}

std::string in_copy_of_process(const std::function<std::string()>& work) {
  std::fflush(stdout);
  int ends[2];
  const pid_t child = pipe(ends) == 0 ? fork() : -1;
  if (child < 0) {
    throw UserError(fmt::format("cannot start a process: {}", std::strerror(errno)));
  }
  if (child == 0) {
    std::signal(SIGINT, SIG_DFL);
    close(ends[0]);
    const std::string result = work();
    std::fflush(stdout);
    _exit(dprintf(ends[1], "%s", result.c_str()) < 0 ? 1 : 0);
  }
  close(ends[1]);
  const std::string result = read_to_end(ends[0]);
  close(ends[0]);
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  if (WIFSIGNALED(status)) {
    fmt::print("\n{}\n", strsignal(WTERMSIG(status)));
    return "";
  }
  return result;
}

bool has_terminal() {
  const int terminal = open_terminal();
  return terminal >= 0 && close(terminal) == 0;
}

BorrowedTerminal::BorrowedTerminal() : input_(dup(STDIN_FILENO)), output_(dup(STDOUT_FILENO)) {
  std::fflush(stdout);
  const int terminal = open_terminal();
  if (terminal < 0) {
    throw UserError(fmt::format("cannot open the terminal: {}", std::strerror(errno)));
  }
  dup2(terminal, STDIN_FILENO);
  dup2(terminal, STDOUT_FILENO);
  close(terminal);
}

BorrowedTerminal::~BorrowedTerminal() {
  std::fflush(stdout);
  dup2(input_, STDIN_FILENO);
  dup2(output_, STDOUT_FILENO);
  close(input_);
  close(output_);
}

}  // namespace raido::debug
