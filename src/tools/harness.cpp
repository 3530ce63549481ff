// Implements harness.h. Programs are compiled by running the compiler as another process.

#include "tools/harness.h"

#include <fmt/format.h>
#include <unistd.h>

#include "support/file.h"
#include "tools/script.h"

namespace raido::tools {
namespace {

std::string run_compiler(const Words& command) {
  const Outcome outcome = run_program(command);
  if (outcome.status != 0) {
    throw UserError(
        fmt::format("compiling failed with status {}:\n{}", outcome.status, outcome.errors));
  }
  return outcome.errors;
}

}  // namespace

std::string executable_beside(const std::string& program) {
  const std::string stem = program.substr(0, program.size() - (program.ends_with(".fut") ? 4 : 0));
  return stem.find('/') == std::string::npos ? "./" + stem : stem;
}

Words HarnessOptions::command(const std::string& subcommand) const {
  return is_strict ? Words{compiler, subcommand, "--strict"} : Words{compiler, subcommand};
}

Harness::Harness(const HarnessOptions& options, std::string program, TestSpec spec,
                 const std::string& executable)
    : options_(options),
      program_(std::move(program)),
      spec_(std::move(spec)),
      executable_(executable.empty() ? scratch_.path("program") : executable) {}

bool Harness::excludes(const std::set<std::string>& tags) const {
  return has_any(tags, options_.excluded + Words{"disable", "no_" + options_.backend});
}

std::vector<TestCase> Harness::selected_cases() const {
  std::vector<TestCase> cases = spec_.cases;
  std::erase_if(cases, [&](const TestCase& test) {
    return excludes(spec_.tags) || excludes(test.tags) ||
           (!options_.entry.empty() && test.entry != options_.entry);
  });
  return cases;
}

std::string Harness::compile() const {
  return run_compiler(options_.command(options_.backend) +
                      Words{"--server", program_, "-o", executable_} + options_.compiler_options);
}

Server& Harness::server() {
  if (server_ != nullptr && server_->is_alive()) {
    return *server_;
  }
  Words command =
      options_.runner.empty() ? Words{executable_} : Words{options_.runner, executable_};
  if (const std::string tuning = program_ + "." + options_.tuning_extension;
      !options_.tuning_extension.empty() && access(tuning.c_str(), F_OK) == 0) {
    command = command + Words{"--tuning", tuning};
  }
  if (!options_.cache_extension.empty()) {
    command = command + Words{"--cache-file", program_ + "." + options_.cache_extension};
  }
  server_ = std::make_unique<Server>(command + options_.program_options);
  return *server_;
}

void Harness::finish() {
  if (server_ != nullptr) {
    server_->finish();
  }
  server_.reset();
  reference_.reset();
}

std::vector<Server::Variable> Harness::load_input(Server& target, const TestCase& test) const {
  if (test.tags.contains("script")) {
    const std::string text =
        test.input.is_file ? read_file(spec_.folder + test.input.text) : test.input.text;
    return variables_of(target, evaluate_script(target, text, program_, spec_.folder));
  }
  std::vector<Server::Variable> variables;
  for (const Value& value : spec_.inputs(test)) {
    variables.push_back(target.load(value));
  }
  return variables;
}

std::optional<std::vector<Value>> Harness::expected_output(const TestCase& test) {
  if (!test.has_auto_output) {
    return test.output ? std::optional(spec_.values(*test.output)) : std::nullopt;
  }
  if (reference_ == nullptr || !reference_->is_alive()) {
    run_compiler({options_.compiler, "c", "--server", program_, "-o", scratch_.path("reference")});
    reference_ = std::make_unique<Server>(Words{scratch_.path("reference")});
  }
  Server& reference = *reference_;
  std::vector<Value> values = reference.values_of(
      reference.call(test.entry, reference.arguments_for(test.entry, load_input(reference, test))));
  reference.free_since(0);
  return values;
}

void Harness::check_output(const TestCase& test,
                           const std::function<std::vector<Value>()>& actual) {
  if (const std::optional<std::vector<Value>> expected = expected_output(test)) {
    for (const std::string& difference : differences(*expected, actual(), 1)) {
      throw UserError(difference);
    }
  }
}

}  // namespace raido::tools
