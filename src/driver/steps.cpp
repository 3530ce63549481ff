#include "driver/steps.h"

#include <fmt/format.h>

#include <chrono>

#include "ir/text/words.h"

namespace raido::driver {

void run_step(std::string_view name, const PipelineOptions& options,
              const std::function<void()>& step, const std::function<void(double)>& check) {
  try {
    const auto start = std::chrono::steady_clock::now();
    step();
    const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
    if (options.verbose) {
      fmt::print(stderr, "{:<24}{:>10.2f} ms\n", name, time.count());
    }
    if (check) {
      check(time.count());
    }
  } catch (const InternalError& error) {
    throw InternalError(fmt::format("in pass `{}`: {}", name, error.what()));
  }
}

void require_stage(std::string_view pass, const ir::Program& program, ir::Stage stage) {
  if (program.stage != stage) {
    throw UserError(fmt::format("the pass `{}` takes IR at the stage `{}`, but this is at `{}`",
                                pass, ir::words::word_for(stage, ir::words::stages),
                                ir::words::word_for(program.stage, ir::words::stages)));
  }
}

}  // namespace raido::driver
