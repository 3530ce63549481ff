#include "loops/lower/cpu/sweep.h"

#include <algorithm>

#include "loops/lower/cpu/lanes.h"
#include "loops/lower/cpu/look_ahead.h"
#include "loops/lower/cpu/region.h"
#include "loops/lower/folds.h"
#include "loops/lower/invariants.h"
#include "loops/lower/soacs.h"

namespace raido::loops::cpu {
namespace {

void lower_loop(Lowering& lowering, Processor& site, const Sweep& sweep) {
  const ir::Strategy strategy = sweep.soac().plan.strategy;
  if (strategy == ir::Strategy::Lanes) {
    lower_in_lanes(lowering, site, sweep);
    return;
  }
  const auto reduce = [&](const Sink& sink) {
    fold_into(lowering, sink.output->combiner.lambda, sink.targets,
              lowering.values(sink.output.values));
  };
  // The task of a shared SOAC counts as a level.
  const bool is_outermost =
      lowering.soac_depth == (sweep.soac().schedule == ir::Schedule::Parallel ? 1 : 0);
  const auto iteration = [&](Expression index) {
    if (is_outermost) {
      look_ahead(lowering, sweep, index);
    }
    lower_sweep_iteration(lowering, sweep, index, reduce);
  };
  lowering.builder.count(
      sweep.begin, sweep.end, iteration,
      strategy == ir::Strategy::Unrolled ? Unrolling::Slightly : Unrolling::Free);
}

/// The stretches do not depend on the room, since they decide how a reduction beside the filter
/// rounds.
void lower_stretches(Lowering& lowering, Processor& site, const Sweep& sweep) {
  if (std::ranges::none_of(sweep.sinks, &Sink::filters)) {
    lower_loop(lowering, site, sweep);
    return;
  }
  const bool has_long_rows = std::ranges::any_of(sweep.sinks, [](const Sink& sink) {
    return sink.filters() && schedule::has_array(sink.output.values);
  });
  const Expression size = has_long_rows ? 1 : call(intrinsics::stretch);
  const auto lower_stretch = [&](Expression begin) {
    const Expression count = lowering.builder.let("count", minimum(size, sweep.end - begin));
    Sweep stretch{sweep.statement, begin, lowering.builder.let("end", begin + count), sweep.sinks};
    for (Sink& sink : stretch.sinks) {
      if (sink.filters()) {
        make_room(lowering, sink, count);
      }
    }
    lower_loop(lowering, site, stretch);
  };
  lowering.builder.stride(sweep.begin, sweep.end, size, lower_stretch, Unrolling::Free, "stretch");
}

}  // namespace

void lower_soac(Lowering& lowering, Processor& site, const ir::Statement& statement) {
  const ir::Soac& soac = *statement.as<ir::Soac>();
  Sweep sweep = open_sweep(lowering, statement, 0, lowering.scalar(soac.width));
  lowering.in_scope([&] {
    if (soac.schedule == ir::Schedule::Parallel) {
      lower_region(lowering, site, sweep);
    } else {
      start_prefixes(lowering, soac);
      lower_sweep(lowering, site, sweep);
    }
  });
  for (const Sink& sink : sweep.sinks) {
    close_sink(lowering, sink);
  }
}

Sweep open_sweep(Lowering& lowering, const ir::Statement& statement, Expression begin,
                 Expression end) {
  Sweep sweep{&statement, begin, end};
  for (const ir::BoundOutput& output : ir::outputs_of(statement)) {
    sweep.sinks.push_back(open_sink(lowering, output, end - begin));
  }
  return sweep;
}

void lower_sweep(Lowering& lowering, Processor& site, const Sweep& sweep) {
  with_invariants_ahead(lowering, *sweep.statement, less(sweep.begin, sweep.end),
                        [&] { lower_stretches(lowering, site, sweep); });
}

void lower_sweep_iteration(Lowering& lowering, const Sweep& sweep, Expression index,
                           const std::function<void(const Sink&)>& reduce) {
  Values targets;
  for (const Sink& sink : sweep.sinks) {
    const Values own = sink.count ? Values(sink.output.results.size()) : sink.targets;
    targets.insert(targets.end(), own.begin(), own.end());
  }
  lower_iteration(lowering, *sweep.statement, index, targets, [&] {
    for (const Sink& sink : sweep.sinks) {
      if (sink.output->kind == ir::OutputKind::Reduce) {
        reduce(sink);
      } else if (sink.count) {
        append_rows(lowering, sink);
      }
    }
  });
}

}  // namespace raido::loops::cpu
