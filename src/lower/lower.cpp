// Runs the evaluator on each entry point, and then the passes that finish its IR.

#include "lower/lower.h"

#include "ir/ownership.h"
#include "lower/evaluator.h"
#include "lower/lift.h"
#include "lower/modules.h"
#include "lower/protect.h"

namespace raido::lower {

Evaluator::Evaluator(const check::Program& source, ir::Context& context, const Options& options)
    : context(context), options_(options) {
  module_frames = load(source);
  frame = top_ = module_frames.front();
}

std::vector<Frame*> Evaluator::load(const check::Program& source) {
  for (const check::File& file : source.files) {
    if (file.is_built_in) {
      built_in_.insert(file.source);
    }
  }
  return evaluate_modules(source, arena_);
}

ir::Body Evaluator::separate_body(const std::function<Operands()>& build) {
  ir::Builder own(context);
  const Temporarily elsewhere(builder_, &own);
  return own.body(build);
}

void finish(ir::Program& program, ir::Context& context) {
  lift_captures(program, context);
  ir::infer_signatures(program);
  protect_shared_arrays(program, context);
}

ir::Program lower(const check::Program& program, ir::Context& context, const Options& options) {
  Evaluator evaluator(program, context, options);
  for (const check::EntryPoint& entry : program.entry_points) {
    evaluator.add_entry_point(entry);
  }
  finish(evaluator.program, context);
  return std::move(evaluator.program);
}

}  // namespace raido::lower
