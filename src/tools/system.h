#pragma once

// What the tools need from the system: running other programs, finding `.fut` files, and threads.

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "support/process.h"
#include "support/scratch.h"

namespace raido::tools {

struct Outcome {
  int status;  ///< The exit status, or 128 more than the signal that ended it.
  std::string output;
  std::string errors;
};

/// Runs a program to its end, without a shell.
Outcome run_program(const Words& command, std::string_view input = {});

/// A connection to a program that is about to start. A socket, unlike a pipe, can be written to
/// without a signal when the other end has died.
class Connection {
 public:
  explicit Connection(std::string_view program);
  Connection(const Connection&) = delete;
  ~Connection();

  int ours() const { return ends_[0]; }
  int theirs() const { return ends_[1]; }
  /// Call this once the program has its own copy, so that its exit closes the connection.
  void close_theirs();

 private:
  int ends_[2];
};

/// A program to converse with, line by line. It is ended when this object dies.
class Child {
 public:
  using Deadline = std::optional<std::chrono::steady_clock::time_point>;

  /// Its standard error goes to the file `errors`, or is ours if that is empty.
  Child(const Words& command, const std::string& errors);
  Child(const Child&) = delete;
  ~Child();

  void send(const std::string& line) const;
  /// Gives the next line, or nothing once the program has closed its output. At the deadline, kills
  /// it and throws a UserError.
  std::optional<std::string> receive(Deadline deadline);
  /// Closes its input and waits for its status.
  int finish();

 private:
  Connection connection_;
  std::optional<Process> process_;
  std::string received_;  ///< What has been read but not yet given as a line.
};

/// The path of the running executable.
std::string own_executable();

/// The files named, and in order of their paths the `.fut` files under the folders named.
Words find_programs(const Words& paths);

/// Calls `work` for each number below `count`, on up to `threads` threads (0 for one a core), and
/// passes on the first exception.
void for_each_in_parallel(std::size_t count, std::size_t threads,
                          const std::function<void(std::size_t)>& work);

}  // namespace raido::tools
