// The one list of the passes.

#include "driver/passes.h"

#include "autodiff/autodiff.h"
#include "loops/passes/passes.h"
#include "loops/vectorise/vectorise.h"
#include "schedule/cpu/passes.h"
#include "schedule/cpu/threads.h"
#include "schedule/gpu/passes.h"

namespace raido::driver {
namespace {

using enum ir::Stage;
using optimise::RuleBook;
using optimise::Workspace;

template <RuleBook book>
ir::Program simplify(const ir::Program& program, Workspace& workspace) {
  return optimise::simplify(program, workspace, book);
}

/// Adapts a pass that needs nothing of the workspace but its context.
template <auto pass>
ir::Program in_context(const ir::Program& program, Workspace& workspace) {
  return pass(program, workspace.context);
}

constexpr Pass differentiate = {"differentiate", autodiff::differentiate, Lowered, Differentiated};

std::vector<Pass> optimisation_passes() {
  return {
      {"inline", optimise::inline_calls, Lowered},
      {"simplify-early", simplify<RuleBook::Early>, Lowered},
      differentiate,
      {"row-operators", optimise::flatten_row_operators, Differentiated},
      {"scan-by-columns", optimise::scan_by_columns, Differentiated},
      {"simplify", simplify<RuleBook::Full>, Differentiated},
      {"cse", optimise::merge_common_subexpressions, Differentiated},
      {"share-sizes", optimise::share_sizes, Differentiated},
      {"hoist", optimise::hoist, Differentiated},
      {"simplify-hoisted", simplify<RuleBook::Full>, Differentiated},
      {"fuse", optimise::fuse, Differentiated},
      {"unflatten", optimise::unflatten, Differentiated},
      {"cse-fused", optimise::merge_common_subexpressions, Differentiated},
      {"hoist-fused", optimise::hoist, Differentiated},
      {"unswitch", optimise::unswitch, Differentiated},
      {"simplify-fused", simplify<RuleBook::Full>, Differentiated},
      {"sink", optimise::sink_reads, Differentiated},
  };
}

constexpr Pass unstream = {"unstream", optimise::unstream, Scheduled, Settled};
constexpr Pass simplify_planned = {"simplify-planned", simplify<RuleBook::Planned>, Planned};

std::vector<Pass> processor_passes(const target::Target& target) {
  using namespace schedule::cpu;
  return {
      {"schedule",
       target.has_threads ? in_context<share_among_threads> : in_context<keep_to_one_thread>,
       Differentiated, Scheduled},
      unstream,
      {"choose-lanes", choose_lanes, Settled, Planned},
      {"split-interiors", split_interiors, Planned},
      {"stage-rows", stage_rows, Planned},
      {"interchange", interchange, Planned},
      {"tile", tile, Planned},
      simplify_planned,
  };
}

std::vector<Pass> gpu_passes() {
  using namespace schedule::gpu;
  return {
      {"fuse-filters", fuse_filters, Differentiated},
      {"distribute", distribute, Differentiated, Distributed},
      {"simplify-distributed", simplify<RuleBook::Gpu>, Distributed},
      {"lift", lift_rows, Distributed},
      {"schedule", in_context<schedule::gpu::schedule>, Distributed, Scheduled},
      unstream,
      {"plan-kernels", plan_kernels, Settled, Planned},
      {"change-layouts", change_layouts, Planned},
      {"keep-on-device", keep_on_device, Planned},
      {"hoist-from-host-loops", hoist_from_host_loops, Planned},
      {"merge-gpu-bodies", merge_gpu_bodies, Planned},
      {"delay-reads", in_context<delay_reads>, Planned},
      simplify_planned,
  };
}

}  // namespace

std::vector<Pass> passes_for(const target::Target* target) {
  if (target == nullptr) {
    return {differentiate};
  }
  std::vector<Pass> passes = optimisation_passes();
  if (target->gpu) {
    // A flat index space is what a kernel wants, and blocks of rows are for a processor's cache.
    std::erase_if(passes, [](const Pass& pass) {
      return pass.name == "unflatten" || pass.name == "scan-by-columns";
    });
  }
  std::ranges::copy(target->gpu ? gpu_passes() : processor_passes(*target),
                    std::back_inserter(passes));
  return passes;
}

Pass nan_trapping_pass() {
  // Derivatives are expanded first, so that their operations are checked too, and so that the
  // checks do not hide the operators that differentiation recognises.
  const auto run = [](const ir::Program& program, Workspace& workspace) {
    return optimise::trap_nans(autodiff::differentiate(program, workspace), workspace);
  };
  return {"trap-nans", run, Lowered};
}

std::vector<LoopPass> loop_passes() {
  using loops::Stage;
  return {
      {"remove-dead-code", loops::remove_dead_code, Stage::Lowered},
      {"split-long-bodies", loops::split_long_bodies, Stage::Lowered},
      {"vectorise", loops::vectorise, Stage::Lowered, Stage::Vectorised},
      {"expand-copies", loops::expand_copies, Stage::Vectorised, Stage::Expanded},
      {"remove-leftovers", loops::remove_dead_code, Stage::Expanded},
      {"prefetch-streams", loops::prefetch_streams, Stage::Expanded},
      {"outline", loops::outline, Stage::Expanded, Stage::Outlined},
      {"share-tasks", loops::share_tasks, Stage::Outlined},
      {"unroll-kernel-loops", loops::unroll_kernel_loops, Stage::Outlined},
      {"fit-shaders", loops::fit_shaders, Stage::Outlined},
      {"mark-trips", loops::mark_trips, Stage::Outlined},
      {"add-polls", loops::add_polls, Stage::Outlined},
      {"use-cold-calls", loops::use_cold_calls, Stage::Outlined},
  };
}

}  // namespace raido::driver
