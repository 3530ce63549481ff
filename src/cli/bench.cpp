#include <fmt/format.h>
#include <unistd.h>

#include "cli/c_flags.h"
#include "cli/command.h"
#include "cli/harness_options.h"
#include "support/file.h"
#include "support/text.h"
#include "tools/benchmark.h"

namespace raido::cli {
namespace {

struct Settings : tools::BenchmarkOptions {
  std::string json;
  std::string spec_file;
  Words ignored;
  bool is_compiled = false;
  bool is_verbose = false;
};

Words read_arguments(int argc, char** argv, Settings& settings) {
  const auto number = [](auto& target, std::string_view what, std::int64_t least) {
    return [&target, what, least](const std::string& word) {
      target = whole_number(word, what, least);
    };
  };
  return parse_options(
      argc, argv, "[options] PROGRAMS OR FOLDERS",
      with_harness_options(
          settings,
          {{'r', "runs", "NUMBER", "Run each case at least this often (default: 10).",
            number(settings.runs, "the number of runs", 1)},
           {0, "no-convergence-phase", nullptr, "Run each case exactly that often.",
            [&](const std::string&) { settings.converges = false; }},
           {0, "convergence-max-seconds", "NUMBER",
            "Give up on converging after this (default: 300).",
            number(settings.convergence_seconds, "the limit", 0)},
           {0, "timeout", "SECONDS", "Fail a case whose runs take longer in all.",
            number(settings.timeout_seconds, "the timeout", INT64_MIN)},
           text(0, "json", "FILE", "Write every measurement to this file.", settings.json),
           flag('P', "profile", "Add a profile of one more run to the JSON.", settings.profiles),
           list("exclude-case", "TAG", "Leave out programs and cases with this tag.",
                settings.excluded),
           list("ignore-files", "REGEX", "Leave out the programs whose paths match.",
                settings.ignored),
           text(0, "spec-file", "FILE", "Take the cases from this file.", settings.spec_file),
           flag(0, "skip-compilation", "Use the server that is beside each program.",
                settings.is_compiled),
           flag('v', "verbose", "Show warnings, and the number of runs.", settings.is_verbose)}));
}

std::string progress_bar(double share) {
  constexpr std::size_t width = 10;
  return share < 1 ? fmt::format("[{:<{}}]",
                                 std::string(static_cast<std::size_t>(share * width), '#'), width)
                   : "converging";
}

/// Returns whether every case ran and was right.
bool run_cases(const std::string& program, tools::Harness& harness, const Settings& settings,
               tools::Measurements& results) {
  const bool is_terminal = isatty(STDOUT_FILENO) != 0;
  const std::vector<tools::TestCase> cases = tools::timed_cases(harness);
  std::size_t width = 0;
  for (const tools::TestCase& test : cases) {
    width = std::max(width, test.name.size() + 1);
  }
  bool has_succeeded = true;
  std::string heading;
  for (const tools::TestCase& test : cases) {
    if (const std::string key = test.entry == "main" ? program : program + ":" + test.entry;
        key != heading) {
      fmt::print("\n{}\n", heading = key);
    }
    const auto line = [&](const tools::Measurement& measured) {
      return fmt::format("{}{:<{}} {:>10.0f}μs (95% CI: [{:>10.1f}, {:>10.1f}])",
                         is_terminal ? "\r\x1b[K" : "", test.name + ":", width, measured.mean(),
                         measured.mean() - measured.margin(), measured.mean() + measured.margin());
    };
    const tools::Measurement& measured = results[heading][test.name] = tools::benchmark(
        harness, test, settings, [&](const tools::Measurement& so_far, double share) {
          if (is_terminal) {
            fmt::print("{} {}", line(so_far), progress_bar(share));
            std::fflush(stdout);
          }
        });
    has_succeeded &= measured.error.empty();
    if (measured.error.empty()) {
      fmt::print("{}{}\n", line(measured),
                 settings.is_verbose ? fmt::format(" {} runs", measured.microseconds.size()) : "");
    } else {
      fmt::print("{}{}: {}\n", is_terminal ? "\r\x1b[K" : "", test.name, measured.error);
    }
    std::fflush(stdout);
  }
  return has_succeeded;
}

int bench(int argc, char** argv) {
  Settings settings;
  settings.excluded = {"nobench"};
  const Words programs = tools::find_programs(read_arguments(argc, argv, settings));
  if (settings.profiles) {
    if (settings.json.empty()) {
      throw UserError("--profile needs --json, to have somewhere to write the profile");
    }
    settings.program_options.emplace_back("--profile");
    if (settings.compiler == tools::own_executable()) {
      settings.compiler_options.emplace_back("--time-lines");
    }
  }
  std::vector<std::pair<std::string, std::unique_ptr<tools::Harness>>> chosen;
  for (const std::string& program : programs) {
    if (std::any_of(settings.ignored.begin(), settings.ignored.end(),
                    [&](auto& pattern) { return matches(pattern, program); })) {
      continue;
    }
    auto harness = std::make_unique<tools::Harness>(
        settings, program, tools::read_test_spec(program, settings.spec_file),
        tools::executable_beside(program));
    if (!tools::timed_cases(*harness).empty()) {
      chosen.emplace_back(program, std::move(harness));
    }
  }
  if (!settings.is_compiled) {
    warn_of_c_flags(settings);
  }
  tools::for_each_in_parallel(settings.is_compiled ? 0 : chosen.size(), settings.threads,
                              [&](std::size_t index) {
                                fmt::print("Compiling {}\n", chosen[index].first);
                                const std::string warnings = chosen[index].second->compile();
                                fmt::print(stderr, "{}", settings.is_verbose ? warnings : "");
                              });
  tools::Measurements results;
  bool has_succeeded = true;
  for (auto& [program, harness] : chosen) {
    has_succeeded &= run_cases(program, *harness, settings, results);
    harness.reset();
  }
  if (!settings.json.empty()) {
    write_file(settings.json, tools::to_json(results, settings.profiles));
  }
  return has_succeeded ? 0 : 1;
}

const Command bench_command("bench", "Time the test cases of programs.", bench);

}  // namespace
}  // namespace raido::cli
