#pragma once

// What testing and benchmarking share: compiling a program to a server, and running a case on it.

#include <memory>

#include "tools/server.h"
#include "tools/test_spec.h"

namespace raido::tools {

struct HarnessOptions {
  std::string compiler = own_executable();
  std::string backend = "c";
  Words compiler_options;
  Words program_options;
  std::string runner;                       ///< A program to start the server with, if not empty.
  std::string tuning_extension = "tuning";  ///< Empty for no tuning files.
  std::string cache_extension;              ///< Of the file for compiled kernels; may be empty.
  std::string entry;                        ///< If not empty, the only one to run.
  Words excluded;                           ///< Tags.
  std::size_t threads = 0;
  bool is_strict = false;

  /// The start of a command that runs one of the compiler's subcommands.
  Words command(const std::string& subcommand) const;
};

/// One program under test, and the server that runs it.
class Harness {
 public:
  /// `executable` is where the server is or will be; if that is empty, it goes to scratch space.
  Harness(const HarnessOptions& options, std::string program, TestSpec spec,
          const std::string& executable);

  const TestSpec& spec() const { return spec_; }
  /// Whether the options leave out what has these tags.
  bool excludes(const std::set<std::string>& tags) const;
  std::vector<TestCase> selected_cases() const;

  /// Returns the warnings, and throws a UserError with the compiler's errors.
  std::string compile() const;
  /// The program's server, which is started if it is not running.
  Server& server();
  /// Ends the servers. Throws a UserError unless the program's server exits cleanly.
  void finish();

  /// The case's input, loaded into the server.
  std::vector<Server::Variable> load_input(Server& target, const TestCase& test) const;
  /// The case's output as it is written, or for `auto output` as the `c` back end computes it.
  /// Gives nothing if the case has no output.
  std::optional<std::vector<Value>> expected_output(const TestCase& test);
  /// Compares the result with the expected output, and throws a UserError at the first difference.
  /// `actual` is called only if the case has an output.
  void check_output(const TestCase& test, const std::function<std::vector<Value>()>& actual);

 private:
  const HarnessOptions& options_;
  std::string program_;
  TestSpec spec_;
  ScratchFolder scratch_;
  std::string executable_;
  std::unique_ptr<Server> server_;
  std::unique_ptr<Server> reference_;  ///< The `c` back end's server, for `auto output`.
};

/// The program's path without `.fut`, in a form that can be run.
std::string executable_beside(const std::string& program);

}  // namespace raido::tools
