#include <fmt/format.h>

#include <algorithm>

#include "cli/command.h"
#include "cli/options.h"
#include "codegen/generate.h"
#include "driver/pipeline.h"
#include "interpret/streams.h"
#include "ir/print.h"
#include "ir/traverse.h"

namespace raido::cli {
namespace {

driver::Target target_named(const std::string& name) {
  using enum driver::Target;
  static const std::map<std::string, driver::Target> targets = {
      {"c", C}, {"multicore", Multicore}, {"opencl", Gpu}, {"cuda", Gpu}};
  if (!targets.contains(name)) {
    throw UserError(
        fmt::format("there is no pipeline `{}`; choose c, multicore, opencl or cuda", name));
  }
  return targets.at(name);
}

void print_timing(const driver::PassReport& pass) {
  int statements = 0;
  ir::for_each_statement(pass.program, [&](const ir::Statement&) { ++statements; });
  fmt::print("{:<20}{:>10.2f} ms{:>10} statements\n", pass.name, pass.milliseconds, statements);
  std::fflush(stdout);
}

void print_counts(const auto& counts) {
  for (const auto& [name, count] : counts) {
    fmt::print("{} {}\n", name, count);
  }
}

int dev(int argc, char** argv) {
  driver::PipelineOptions options{.verify = true};
  std::string backend = "multicore";
  std::string entry;
  bool timings = false;
  bool counts = false;
  bool rules = false;
  bool lists = false;
  const std::vector<std::string> arguments = parse_options(
      argc, argv, "[options] PROGRAM",
      {text(0, "backend", "NAME", "Use this back end's pipeline (default: multicore).", backend),
       text('a', "after", "PASS", "Stop after this pass.", options.last_pass),
       flag(0, "passes", "List the passes.", lists),
       flag('t', "timings", "Print each pass's time and size instead of the IR.", timings),
       flag('c', "counts", "Print the counts of operations instead of the IR.", counts),
       flag('r', "rules", "Print how often each rule fired instead of the IR.", rules),
       text('e', "run", "ENTRY", "Interpret the IR on standard input instead.", entry)});
  options.target = target_named(backend);
  const std::vector<std::string_view> passes = driver::pass_names(options.target);
  if (lists) {
    fmt::print("{}\n", fmt::join(passes, "\n"));
    return 0;
  }
  if (!options.last_pass.empty() && std::ranges::count(passes, options.last_pass) == 0) {
    throw UserError(fmt::format("there is no pass `{}`; the passes are: {}", options.last_pass,
                                fmt::join(passes, ", ")));
  }

  std::map<std::string_view, int> fired;
  options.after_pass = [&](const driver::PassReport& pass) {
    fired = pass.rules_fired;
    if (timings) {
      print_timing(pass);
    }
  };
  const driver::Compilation compilation = driver::compile(only_program(arguments), options);
  if (counts) {
    print_counts(ir::count_operations(compilation.program));
  }
  if (counts && options.last_pass.empty()) {
    const codegen::Options generation{.threaded = options.target == driver::Target::Multicore,
                                      .device = backend == "cuda"     ? codegen::Device::Cuda
                                                : backend == "opencl" ? codegen::Device::OpenCL
                                                                      : codegen::Device::None};
    print_counts(codegen::generate(compilation.program, *compilation.context, generation).counts);
  }
  if (rules) {
    print_counts(fired);
  }
  if (!entry.empty()) {
    interpret::run_on_streams(compilation.program, entry, stdin, stdout);
  } else if (!timings && !counts && !rules) {
    fmt::print("{}", ir::print(compilation.program));
  }
  return 0;
}

const Command command("dev", "Show the IR after a pass, with timings and counts.", dev);

}  // namespace
}  // namespace raido::cli
