#include "driver/generate.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "driver/passes.h"
#include "driver/steps.h"
#include "loops/lower/lower.h"
#include "loops/text.h"
#include "loops/verify.h"

namespace raido::driver {

void with_loops(const Compilation& compilation, const PipelineOptions& options,
                const std::function<void(const loops::Program&)>& use, api::Product product) {
  const loops::Callers callers{
      .may_cancel = product == api::Product::Library || product == api::Product::Embedded,
      .offer_places = options.is_operator,
      .block = options.block};
  require_stage(lowering_to_loops, compilation.program, ir::Stage::Planned);
  const loops::Pool pool;
  loops::Program program;
  const auto run = [&](std::string_view name, const std::function<void()>& step) {
    run_step(name, options, step, [&](double milliseconds) {
      if (options.after_loop_pass) {
        options.after_loop_pass(name, milliseconds, program);
      }
      if (options.verifies()) {
        loops::verify(program);
      }
    });
  };
  run(lowering_to_loops, [&] {
    program = loops::lower(compilation.program, *compilation.context, *options.target, callers);
  });
  for (const LoopPass& pass : chosen_from(loop_passes(), options)) {
    if (program.stage != pass.takes) {
      throw UserError(
          fmt::format("the pass `{}` takes loop IR at the stage `{}`, but this is at `{}`",
                      pass.name, name_of(pass.takes), name_of(program.stage)));
    }
    run(pass.name, [&] {
      pass.run(program);
      program.stage = pass.gives;
    });
  }
  use(program);
}

api::Generated generate(const Compilation& compilation, const PipelineOptions& pipeline,
                        const api::Options& options) {
  api::Generated generated;
  with_loops(
      compilation, pipeline,
      [&](const loops::Program& lowered) {
        run_step(
            "print", pipeline,
            [&] { generated = api::assemble(compilation.program, lowered, options); }, nullptr);
      },
      options.product);
  return generated;
}

std::vector<Remark> placed_remarks(const Compilation& compilation,
                                   const api::Generated& generated) {
  std::vector<Remark> remarks = compilation.remarks;
  remarks.insert(remarks.end(), generated.remarks.begin(), generated.remarks.end());
  std::erase_if(remarks, [](const Remark& each) {
    return each.location.file == nullptr || each.message.empty();
  });
  std::ranges::stable_sort(remarks, {}, [](const Remark& each) {
    return std::pair(std::string_view(each.location.file->path()), each.location.begin);
  });
  return remarks;
}

std::string explanation(const Compilation& compilation, const api::Generated& generated) {
  std::set<std::string> shown;
  std::string text;
  for (const Remark& remark : placed_remarks(compilation, generated)) {
    const std::string line = remark.location.describe() + ": " + remark.message + "\n";
    text += shown.insert(line).second ? line : "";
  }
  return text;
}

}  // namespace raido::driver
