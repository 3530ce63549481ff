#pragma once

// What the two halves of the pipeline have in common, private to this folder.

#include <algorithm>

#include "driver/pipeline.h"

namespace raido::driver {

/// Runs and times a step, and then `check`, unless that is null. An internal error names the step.
void run_step(std::string_view name, const PipelineOptions& options,
              const std::function<void()>& step,
              const std::function<void(double milliseconds)>& check);

/// Throws a UserError unless the program is at the stage that the pass takes.
void require_stage(std::string_view pass, const ir::Program& program, ir::Stage stage);

/// Those of the passes that the options choose, in the order that they name them.
template <class Pass>
std::vector<Pass> chosen_from(const std::vector<Pass>& all, const PipelineOptions& options) {
  if (!options.passes) {
    return all;
  }
  std::vector<Pass> chosen;
  for (const std::string& name : *options.passes) {
    std::ranges::copy_if(all, std::back_inserter(chosen),
                         [&](const Pass& pass) { return pass.name == name; });
  }
  return chosen;
}

}  // namespace raido::driver
