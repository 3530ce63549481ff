#include <fmt/format.h>
#include <unistd.h>

#include <utility>

#include "cli/c_flags.h"
#include "cli/command.h"
#include "cli/harness_options.h"
#include "support/file.h"
#include "support/text.h"
#include "tools/tuning.h"

namespace raido::cli {
namespace {

/// The lines of a tuning file that set the program's own parameters.
Words own_settings(const std::string& path) {
  Words kept;
  const SourceFile file(path, access(path.c_str(), F_OK) == 0 ? read_file(path) : "");
  for (const std::string_view line : lines_of(file.text())) {
    if (!line.empty() && line.find("suff_") == std::string_view::npos) {
      kept.emplace_back(line);
    }
  }
  return kept;
}

int autotune(int argc, char** argv) {
  tools::BenchmarkOptions options;
  options.backend = "opencl";
  options.excluded = {"nobench", "notune"};
  options.converges = false;
  options.timeout_seconds = 60;
  std::string spec_file;
  bool is_compiled = false;
  bool is_verbose = false;
  const std::string program = only_program(parse_options(
      argc, argv, "[options] PROGRAM",
      with_harness_options(
          options,
          {{'r', "runs", "NUMBER", "Time each version of each case this often (default: 10).",
            [&](const std::string& runs) {
              options.runs = whole_number(runs, "the number of runs", 1);
            }},
           {0, "timeout", "SECONDS", "Limit each untuned case (default: 60); negative for none.",
            [&](const std::string& seconds) {
              options.timeout_seconds = whole_number(seconds, "the timeout", INT64_MIN);
            }},
           text(0, "spec-file", "FILE", "Take the cases from this file.", spec_file),
           flag(0, "skip-compilation", "Use the server that is beside the program.", is_compiled),
           flag('v', "verbose", "Show each trial.", is_verbose)})));

  const std::string extension = std::exchange(options.tuning_extension, "");
  const std::string path = extension.empty() ? "" : program + "." + extension;
  std::string settings;
  for (const std::string& setting : own_settings(path)) {
    options.program_options.push_back("--param=" + setting);
    settings += setting + "\n";
  }
  const tools::TestSpec spec = tools::read_test_spec(program, spec_file);
  if (!is_compiled) {
    warn_of_c_flags(options);
    tools::Harness(options, program, spec, tools::executable_beside(program)).compile();
  }
  const tools::Thresholds best = tools::tune(options, program, spec, [&](const std::string& trial) {
    fmt::print(stderr, "{}", is_verbose ? trial + "\n" : "");
  });
  for (const auto& [name, value] : best) {
    settings += fmt::format("{}={}\n", name, value);
  }
  fmt::print("{}{}", best.empty() ? "No thresholds did better than the defaults.\n" : "", settings);
  if (!path.empty()) {
    write_file(path, settings);
    fmt::print("Wrote {}\n", path);
  }
  return 0;
}

const Command autotune_command("autotune", "Find the best thresholds of a GPU program.", autotune);

}  // namespace
}  // namespace raido::cli
