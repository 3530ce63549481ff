// Runs the evaluator on each entry point, and then the passes that finish its IR.

#include "lower/lower.h"

#include "ir/ownership.h"
#include "lower/evaluator.h"
#include "lower/lift.h"
#include "lower/modules.h"
#include "lower/protect.h"

namespace raido::lower {

Evaluator::Evaluator(const check::Program& source, ir::Context& context, const Options& options)
    : context(context), options_(options), top_(evaluate_modules(source, arena_)) {
  frame = top_;
  for (const check::File& file : source.files) {
    if (file.is_built_in) {
      built_in_.insert(file.source);
    }
  }
}

ir::Program lower(const check::Program& program, ir::Context& context, const Options& options) {
  Evaluator evaluator(program, context, options);
  for (const check::EntryPoint& entry : program.entry_points) {
    evaluator.add_entry_point(entry);
  }
  lift_captures(evaluator.program, context);
  ir::infer_signatures(evaluator.program);
  protect_shared_arrays(evaluator.program, context);
  return std::move(evaluator.program);
}

}  // namespace raido::lower
