#pragma once

// The conversation with the user: the REPL, and the debugger's prompt in it and in `raido run`.
//
// The rest of this folder does the work:
//
//     debuggee     lowers a program, and keeps what links its IR to its source
//     debugger     runs it, and stops it
//     stop         finds the frames of a program that has stopped
//     inspector    shows a frame's variables, and evaluates expressions over them, for which
//       probe        checks an expression as if it stood in the source, and
//       fragment     runs it on the frame's values

#include <string>
#include <vector>

#include "check/check.h"
#include "interpret/datum.h"

namespace raido::debug {

struct ConsoleOptions {
  bool is_strict = false;  ///< See `check::Options`.
  bool stops_at_nans = false;
  /// Stop at failed checks even if the input is not a terminal.
  bool stops_at_failures = false;
};

/// Reads and obeys lines until the input ends. `path` is the file to start from, or is empty.
void run_repl(const std::string& path, const ConsoleOptions& options);

/// Runs an entry point as `interpret::run` does, and talks through the process's terminal whenever
/// it stops. Throws a RunError if it fails or is abandoned.
std::vector<interpret::Datum> run_at_terminal(const check::Program& source, Name entry,
                                              const std::vector<interpret::Datum>& arguments,
                                              const ConsoleOptions& options);

}  // namespace raido::debug
