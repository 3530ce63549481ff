#pragma once

// What the REPL needs of the terminal and the system: lines, history, Ctrl-C and processes.

#include <csignal>
#include <functional>
#include <optional>
#include <string>

#include "support/text.h"

namespace raido::debug {

bool reads_terminal();

/// Loads the history. Tab then offers what `complete` gives for the start of a name.
void start_line_editor(std::function<Words(const std::string& start)> complete);
/// Takes up the lines that a copy of the process has added to the history.
void reload_history();
/// Gives nothing at the end of the input.
std::optional<std::string> read_line(const std::string& prompt);

/// While this lives, Ctrl-C at a terminal drops the line or ends the copy of the process that is
/// running, and does not end this process.
class CaughtInterrupts {
 public:
  CaughtInterrupts();
  CaughtInterrupts(const CaughtInterrupts&) = delete;
  ~CaughtInterrupts();

 private:
  struct sigaction usual_{};
};

/// Does work in a copy of the process, and gives what it returns. If a signal ends the copy, this
/// says so and gives nothing. The work must not throw.
std::string in_copy_of_process(const std::function<std::string()>& work);

/// Whether the process has a terminal, whatever its standard streams are.
bool has_terminal();

/// While this lives, standard input and output are the process's terminal.
class BorrowedTerminal {
 public:
  BorrowedTerminal();
  BorrowedTerminal(const BorrowedTerminal&) = delete;
  ~BorrowedTerminal();

 private:
  int input_;
  int output_;
};

}  // namespace raido::debug
