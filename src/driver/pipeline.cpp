#include "driver/pipeline.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "check/check.h"
#include "driver/passes.h"
#include "driver/steps.h"
#include "interpret/laws.h"
#include "ir/equivalence.h"
#include "ir/text/print.h"
#include "ir/text/read.h"
#include "ir/traverse.h"
#include "ir/verify.h"
#include "lower/lower.h"

namespace raido::driver {
namespace {

/// The program as it reads back from its own text.
ir::Program round_trip(const ir::Program& program, ir::Context& context) {
  const SourceFile text("<printed>", ir::print(program));
  ir::Program copy;
  try {
    copy = ir::read_program(text, context);
  } catch (const CompileError& error) {
    throw InternalError(fmt::format("the printed IR cannot be read:\n{}", error.what()));
  }
  if (const std::string place = ir::first_difference(program, copy); !place.empty()) {
    throw InternalError(fmt::format("printing and reading the IR changes {}", place));
  }
  if (ir::print(copy) != text.text()) {
    throw InternalError("the IR that was read prints differently");
  }
  return copy;
}

/// What the attributes asked to be told of the optimised program.
void warn_of_attributes(const ir::Body& body, bool checks_matter,
                        std::vector<Diagnostic>& warnings) {
  for (const ir::Statement* statement : body.statements) {
    const bool matter = checks_matter || statement->attributes.has(ir::Attributes::WarnChecks);
    if (matter && statement->is<ir::Assert>()) {
      warnings.push_back(
          {"safety-check", statement->location, "Safety check required at run-time"});
    }
    const auto* loop = statement->as<ir::Loop>();
    if (loop != nullptr && statement->attributes.has(ir::Attributes::Unroll)) {
      warnings.push_back(
          {"not-unrolled", statement->location,
           "#[unroll] has no effect on a loop with an unknown number of iterations"});
    }
    if (loop != nullptr && statement->attributes.has(ir::Attributes::HostLoop)) {
      warnings.push_back(
          {"host-loop", statement->location,
           "this runs as a loop on the host, since a GPU thread cannot recurse, trace, or call a "
           "function that makes over 1000 arrays"});
    }
    ir::for_each_body(*statement,
                      [&](const ir::Body& inner) { warn_of_attributes(inner, matter, warnings); });
  }
}

/// Runs the steps of one compilation over core IR, and reports and verifies each.
class Runner {
 public:
  Runner(Compilation& compilation, const PipelineOptions& options)
      : compilation_(compilation),
        options_(options),
        workspace_{*compilation.context, options.target} {
    compilation.context->watches_nans = options.traps_nans;
  }

  void run(std::string_view name, const std::function<ir::Program()>& step) {
    ir::Program& program = compilation_.program;
    const auto check = [&](double milliseconds) {
      if (options_.after_pass) {
        options_.after_pass({name, milliseconds, program, workspace_.fired});
      }
      if (options_.verifies()) {
        ir::verify(program);
      }
      if (options_.round_trip) {
        program = round_trip(program, *compilation_.context);
      }
    };
    run_step(name, options_, [&] { program = step(); }, check);
  }

  void run_passes() {
    std::vector<Pass> passes = chosen_from(passes_for(options_.target), options_);
    if (options_.traps_nans) {
      passes.insert(passes.begin(), nan_trapping_pass());
    }
    for (const Pass& pass : passes) {
      require_stage(pass.name, compilation_.program, pass.takes);
      run(pass.name, [&] {
        ir::Program result = pass.run(compilation_.program, workspace_);
        result.stage = pass.gives;
        return result;
      });
      if (pass.gives == ir::Stage::Settled) {
        report_on_settled();
      }
    }
    compilation_.remarks = std::move(workspace_.remarks);
  }

 private:
  /// Later passes repeat code in several versions, and make arrays of their own.
  void report_on_settled() {
    for (const ir::Function& function : compilation_.program.functions) {
      warn_of_attributes(function.body, false, compilation_.warnings);
    }
    if (options_.explains) {
      std::ranges::copy(optimise::explain_unfused(compilation_.program),
                        std::back_inserter(workspace_.remarks));
    }
  }

  Compilation& compilation_;
  const PipelineOptions& options_;
  optimise::Workspace workspace_;
};

}  // namespace

bool PipelineOptions::verifies() const {
  return verify || std::getenv("RAIDO_VERIFY") != nullptr;
}

Compilation compile(const std::string& path, const PipelineOptions& options) {
  return compile(check::check_program(path, {.extra_entry_points = options.extra_entry_points,
                                             .is_strict = options.is_strict}),
                 options);
}

Compilation compile(const check::Program& source, const PipelineOptions& options) {
  const lower::Options lowering{.safe = options.safe, .expands_library = options.traps_nans};
  return compile(
      std::make_unique<ir::Context>(),
      [&](ir::Context& context) { return lower::lower(source, context, lowering); },
      source.warnings, options);
}

Compilation compile(std::unique_ptr<ir::Context> context,
                    const std::function<ir::Program(ir::Context&)>& front_end,
                    std::vector<Diagnostic> warnings, const PipelineOptions& options) {
  Compilation result{std::move(context), {}, std::move(warnings)};
  Runner runner(result, options);
  runner.run("lower", [&] { return front_end(*result.context); });
  for (Diagnostic& warning : interpret::find_lawless_operators(result.program)) {
    result.warnings.push_back(std::move(warning));
  }
  runner.run_passes();
  if (options.warnings_are_errors && !result.warnings.empty()) {
    throw CompileError(result.warnings);
  }
  return result;
}

Compilation resume(const SourceFile& text, const PipelineOptions& options) {
  Compilation result{std::make_unique<ir::Context>()};
  Runner runner(result, options);
  runner.run("read", [&] { return ir::read_program(text, *result.context); });
  runner.run_passes();
  return result;
}

std::vector<std::string> pass_names(const target::Target& target) {
  std::vector<std::string> names;
  for (const Pass& pass : passes_for(&target)) {
    names.emplace_back(pass.name);
  }
  names.emplace_back(lowering_to_loops);
  for (const LoopPass& pass : loop_passes()) {
    names.emplace_back(pass.name);
  }
  return names;
}

}  // namespace raido::driver
