#include <fmt/format.h>
#include <unistd.h>

#include <mutex>

#include "cli/c_flags.h"
#include "cli/command.h"
#include "cli/harness_options.h"
#include "support/text.h"
#include "tools/testing.h"

namespace raido::cli {
namespace {

using tools::TestMode;

int test(int argc, char** argv) {
  tools::TestOptions options;
  options.excluded = {"notest"};
  options.seed = std::chrono::system_clock::now().time_since_epoch().count() % 1'000'000'000;
  bool is_plain = isatty(STDOUT_FILENO) == 0;
  const auto mode = [&](char letter, std::string_view help, TestMode chosen) {
    return Option{letter, nullptr, nullptr, help,
                  [&options, chosen](const std::string&) { options.mode = chosen; }};
  };
  const Words programs = tools::find_programs(parse_options(
      argc, argv, "[options] PROGRAMS OR FOLDERS",
      with_harness_options(
          options,
          {mode('c', "Compile the programs and run their cases (the default).", TestMode::Compiled),
           mode('C', "Only compile, to a server beside each program.", TestMode::CompileOnly),
           mode('i', "Run the cases in the interpreter.", TestMode::Interpreted),
           mode('I', "Only lower the programs to the core IR.", TestMode::Lowered),
           mode('t', "Only check the programs.", TestMode::Checked),
           mode('s', "Only run the structure tests.", TestMode::Structure),
           list("exclude", "TAG", "Leave out programs and cases with this tag.", options.excluded),
           {0, "seed", "NUMBER", "Seed the candidates for properties.",
            [&](const std::string& seed) {
              options.seed = whole_number(seed, "the seed", INT64_MIN);
            }},
           flag(0, "no-terminal", "Show no running count.", is_plain)})));
  if (options.mode == TestMode::Compiled || options.mode == TestMode::CompileOnly) {
    warn_of_c_flags(options);
  }

  std::mutex mutex;
  std::size_t passed = 0;
  std::size_t failed = 0;
  std::size_t skipped = 0;
  const std::string_view erase_line = is_plain ? "" : "\r\x1b[K";
  tools::for_each_in_parallel(programs.size(), options.threads, [&](std::size_t index) {
    const tools::TestResult result = tools::test_program(programs[index], options);
    const std::lock_guard lock(mutex);
    ++(result.is_skipped ? skipped : result.failures.empty() ? passed : failed);
    for (const std::string& failure : result.failures) {
      fmt::print("{}{}: {}\n", erase_line, programs[index], failure);
    }
    if (!is_plain) {
      fmt::print("{}{} passed, {} failed, {} to go", erase_line, passed, failed,
                 programs.size() - passed - failed - skipped);
    }
    std::fflush(stdout);
  });
  fmt::print("{}{} passed, {} failed, {} skipped\n", erase_line, passed, failed, skipped);
  return failed == 0 ? 0 : 1;
}

const Command test_command("test", "Run the test blocks of programs.", test);

}  // namespace
}  // namespace raido::cli
