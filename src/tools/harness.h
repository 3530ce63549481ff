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
  std::string runner;
  std::string tuning_extension = "tuning";  ///< Empty for no tuning files.
  std::string cache_extension;
  std::string entry;  ///< If not empty, the only one to run.
  Words excluded;     ///< Tags.
  std::size_t threads = 0;
};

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
  /// Starts it if it is not running.
  Server& server();
  void finish();

  /// The case's input, loaded into the server.
  std::vector<Server::Variable> load_input(Server& target, const TestCase& test) const;
  /// As written, or as the `c` back end computes it; nothing if the case has no output.
  std::optional<std::vector<Value>> expected_output(const TestCase& test);
  /// Throws a UserError at the first difference.
  void check_output(const TestCase& test, const std::function<std::vector<Value>()>& actual);

 private:
  const HarnessOptions& options_;
  std::string program_;
  TestSpec spec_;
  ScratchFolder scratch_;
  std::string executable_;
  std::unique_ptr<Server> server_;
  std::unique_ptr<Server> reference_;
};

/// The program's path without `.fut`, in a form that can be run.
std::string executable_beside(const std::string& program);

}  // namespace raido::tools
