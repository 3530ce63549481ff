// Implements testing.h. The compiler and the program run as other processes, so that a crash fails
// one test and not the whole run.

#include "tools/testing.h"

#include <fmt/format.h>

#include "support/text.h"
#include "tools/properties.h"
#include "tools/structure.h"

namespace raido::tools {
namespace {

class ProgramTest {
 public:
  ProgramTest(const std::string& program, const TestOptions& options)
      : program_(program),
        options_(options),
        harness_(options, program, read_test_spec(program),
                 options.mode == TestMode::CompileOnly ? executable_beside(program) : ""),
        spec_(harness_.spec()) {}

  TestResult run() {
    if (harness_.excludes(spec_.tags) ||
        (options_.mode == TestMode::Structure && spec_.structures.empty())) {
      return {true, {}};
    }
    if (spec_.error) {
      expect_error(*spec_.error, run_program(options_.command("check") + Words{program_}), 2);
      return {};
    }
    switch (options_.mode) {
      case TestMode::Structure:
        for (const StructureTest& test : spec_.structures) {
          attempt("structure " + test.stage, [&] { check_structure(test); });
        }
        break;
      case TestMode::Lowered: succeed("dev", {"--after=lower", "--counts"}); break;
      case TestMode::Checked: succeed("check"); break;
      case TestMode::Interpreted:
        succeed("check");
        run_cases();
        break;
      case TestMode::CompileOnly: check_warnings(harness_.compile()); break;
      case TestMode::Compiled:
        check_warnings(harness_.compile());
        run_cases();
        check_properties();
        harness_.finish();
    }
    return {false, failures_};
  }

 private:
  /// Runs `work`, and records a UserError from it as a failure with this title.
  void attempt(const std::string& title, const std::function<void()>& work, char separator = ' ') {
    try {
      work();
    } catch (const UserError& error) {
      failures_.push_back(fmt::format("{}:{}{}", trimmed(title), separator, trimmed(error.what())));
    }
  }

  static void require_success(const Outcome& outcome) {
    if (outcome.status != 0) {
      throw UserError(fmt::format("it failed with status {}:\n{}", outcome.status, outcome.errors));
    }
  }

  /// Runs the compiler on the program, which must succeed, and gives its output.
  std::string succeed(const std::string& subcommand, const Words& arguments = {}) const {
    const Outcome outcome = run_program(options_.command(subcommand) + arguments + Words{program_});
    require_success(outcome);
    return outcome.output;
  }

  /// Requires an error that matches the pattern. An exit status other than `status` is taken for a
  /// crash, whatever was printed.
  static void expect_error(const std::string& pattern, const Outcome& outcome, int status) {
    if (outcome.status == 0) {
      throw UserError(fmt::format("expected the error /{}/, but there was none", pattern));
    }
    if (outcome.status != status || !matches(pattern, outcome.errors)) {
      throw UserError(
          fmt::format("expected the error /{}/, but got:\n{}", pattern, outcome.errors));
    }
  }

  void check_warnings(const std::string& warnings) {
    for (const std::string& pattern : spec_.warnings) {
      if (!matches(pattern, warnings)) {
        failures_.push_back(fmt::format("expected the warning /{}/, but got:\n{}", pattern,
                                        warnings.empty() ? "none" : warnings));
      }
    }
  }

  void check_structure(const StructureTest& test) const {
    check_counts(test, succeed("dev", Words{"--counts"} + stage_options(test.stage)));
  }

  void run_cases() {
    for (const TestCase& test : harness_.selected_cases()) {
      attempt(test.entry + " " + test.name, [&] {
        if (options_.mode == TestMode::Compiled) {
          run_compiled(test);
        } else if (!has_any(test.tags, {"compiled", "script"})) {
          interpret(test);
        }
      });
    }
  }

  void check_properties() {
    for (const std::string& entry : spec_.properties) {
      if (options_.entry.empty() || options_.entry == entry) {
        attempt(entry, [&] { check_property(harness_.server(), entry, options_.seed); }, '\n');
      }
    }
  }

  void run_compiled(const TestCase& test) {
    Server& server = harness_.server();
    server.free_since(0);
    const std::vector<Server::Variable> arguments =
        server.arguments_for(test.entry, harness_.load_input(server, test));
    Server::Variable result;
    Outcome outcome{};
    try {
      result = server.call(test.entry, arguments);
    } catch (const CommandFailure& failure) {
      outcome = {1, "", failure.what()};
    }
    judge(test, outcome, [&] { return server.values_of(result); });
  }

  void interpret(const TestCase& test) {
    const Outcome outcome =
        run_program(options_.command("run") + Words{"-w", "-e", test.entry, program_},
                    binary(spec_.inputs(test)));
    judge(test, outcome, [&] {
      // Traces are printed among the results, and only they have a colon.
      std::vector<std::string_view> lines = lines_of(outcome.output);
      std::erase_if(lines,
                    [](std::string_view line) { return line.find(':') != std::string_view::npos; });
      return read_values(fmt::format("{}", fmt::join(lines, "\n")), "the result");
    });
  }

  void judge(const TestCase& test, const Outcome& outcome,
             const std::function<std::vector<Value>()>& result) {
    if (test.error) {
      return expect_error(*test.error, outcome, 1);
    }
    require_success(outcome);
    harness_.check_output(test, result);
  }

  const std::string& program_;
  const TestOptions& options_;
  Harness harness_;
  const TestSpec& spec_;
  Words failures_;
};

}  // namespace

TestResult test_program(const std::string& program, const TestOptions& options) {
  try {
    return ProgramTest(program, options).run();
  } catch (const UserError& error) {
    return {false, {std::string(trimmed(error.what()))}};
  }
}

}  // namespace raido::tools
