#include "loops/lower/gpu/nest.h"

#include <algorithm>

#include "loops/layout.h"
#include "loops/lower/gpu/block.h"
#include "loops/lower/gpu/kernels.h"
#include "loops/lower/memory.h"
#include "loops/lower/soacs.h"
#include "schedule/gpu/nests.h"
#include "support/error.h"

namespace raido::loops::gpu {
namespace {

/// A launch that runs out of heap is run again, so the host first saves the accumulators that a
/// partial run would spoil. Those with an operator would get some updates twice. A plain scatter is
/// safe, as the next run writes the same places again, unless threads pass values to each other:
/// one that has given up may then have passed on a wrong index.
Expressions spoilt_blocks(const Nest& nest) {
  const bool shares_values = nest.levels.size() > 1 || !nest.prefixes.empty();
  Expressions blocks;
  for (const ir::Output& output : nest.level(0).outputs) {
    if (shares_values || !output.combiner.empty()) {
      for (const Value& array : nest.lowering.values(output.initial)) {
        blocks.push_back(memory_of(array));
      }
    }
  }
  return blocks;
}

void launch_nest(Host& host, Nest& nest) {
  // A fold enters even its empty segments.
  nest.for_stranded_checks(
      nest.levels.size() - (nest.combiners.empty() ? 0 : 1), [&](const Expressions& widths) {
        host.launch_over("checks", widths,
                         [&](const Expressions& indices) { nest.enter(indices); });
      });
  const ir::Strategy strategy = nest.plan().strategy;
  const bool scans_one_segment = !nest.prefixes.empty() && nest.levels.size() == 1;
  if (nest.level(0).schedule == ir::Schedule::Block) {
    launch_blocks(host, nest);
  } else if (scans_one_segment && nest.lowering.target.gpu->blocks_may_wait) {
    launch_look_back_scan(host, nest);
  } else if (!nest.combiners.empty()) {
    nest.lowering.builder.branch(
        has_short_segments(nest), [&] { launch_short_folds(host, nest); },
        [&] { nest.lowering.in_scope([&] { launch_chunked_fold(host, nest); }); });
  } else if (strategy == ir::Strategy::Tiles || strategy == ir::Strategy::TallTiles) {
    launch_tiles(host, nest);
  } else if (strategy == ir::Strategy::Transposed) {
    launch_transposed(host, nest);
  } else {
    launch_map(host, nest);
  }
}

}  // namespace

Nest::Nest(Lowering& lowering, const ir::Statement& soac)
    : lowering(lowering), levels(schedule::gpu::levels_of(soac)) {
  for (const ir::Statement* each : levels) {
    widths.push_back(lowering.scalar(each->as<ir::Soac>()->width));
  }
  for (const ir::Statement* statement : last().body.statements) {
    if (const auto* prefix = statement->as<ir::Prefix>()) {
      prefixes.push_back(statement);
      combiners.push_back(&prefix->combiner);
    }
  }
  for (const ir::Output& output : last().outputs) {
    if (output.kind == ir::OutputKind::Reduce) {
      combiners.push_back(&output.combiner);
    }
  }
  for (const ir::Combiner* combiner : combiners) {
    ir::append(neutral, combiner->neutral);
  }
  for (const ir::BoundOutput& output : ir::outputs_of(soac)) {
    for (int position = 0; position < output->count; ++position) {
      const Operand result = output.results[position];
      if (output->kind == ir::OutputKind::Accumulate) {
        targets.push_back(results.emplace_back(lowering.value(output->initial[position])));
        targets.back().contention.is_shared = true;
      } else {
        results.push_back(result->is_array() ? storage_for(lowering, result) : Value());
        targets.push_back(output->is_boxed ? results.back().row(0) : results.back());
      }
    }
  }
}

Expression Nest::planned(Operand operand) const {
  if (operand == nullptr) {
    throw InternalError("a nest reached lowering without its plan");
  }
  return lowering.scalar(operand);
}

Values Nest::enter(const Expressions& indices) const {
  Values places = targets;
  for (std::size_t depth = 0; depth + 1 < levels.size() && depth < indices.size(); ++depth) {
    const ir::Soac& soac = level(depth);
    const ir::Statement& inner = *levels[depth + 1];
    Values next(inner.results.size());
    for (const ir::BoundOutput& output : ir::outputs_of(*levels[depth])) {
      const Values own = targets_of(*levels[depth], output, places);
      lowering.bind(output->parameters, own);
      for (std::size_t position = 0; position < own.size(); ++position) {
        next[ir::position_of(output.values[position], inner.results)] =
            output->kind == ir::OutputKind::Collect ? own[position].row(indices[depth])
                                                    : own[position];
      }
    }
    lowering.bind(soac.index, Value::of(convert(indices[depth], Scalar::I64)));
    std::for_each(soac.body.statements.begin(), soac.body.statements.end() - 1,
                  [&](const ir::Statement* each) { lowering.lower(*each); });
    places = std::move(next);
  }
  return places;
}

void Nest::run_last(Expression index, const Values& places, const Lowering::Finish& reduce) const {
  lower_iteration(lowering, *levels.back(), index, places, [&] {
    Values reduced;
    for (const ir::BoundOutput& output : ir::outputs_of(*levels.back())) {
      if (output->kind == ir::OutputKind::Reduce) {
        std::ranges::copy(lowering.values(output.values), std::back_inserter(reduced));
      }
    }
    if (reduce) {
      reduce(reduced);
    }
  });
}

void Nest::for_stranded_checks(std::size_t depth,
                               const std::function<void(const Expressions&)>& reach) const {
  for (std::size_t outer = 1; outer < depth; ++outer) {
    const auto below = widths.begin() + static_cast<std::ptrdiff_t>(outer);
    const Expression iterations =
        element_count({below, widths.begin() + static_cast<std::ptrdiff_t>(depth)});
    if (std::ranges::any_of(level(outer - 1).body.statements, &ir::Statement::is<ir::Assert>)) {
      lowering.builder.branch(equal(iterations, 0), [&] { reach({widths.begin(), below}); });
    }
  }
}

void Nest::remark(std::string_view name, std::string message) const {
  lowering.program.remarks.push_back({levels[0]->location, std::move(message), name});
}

void lower_nest(Lowering& lowering, Host& host, const ir::Statement& soac) {
  Nest nest(lowering, soac);
  const Temporarily restoring(host.updated, spoilt_blocks(nest));
  lowering.in_scope([&] { launch_nest(host, nest); });
  lowering.bind(soac.results, nest.results);
}

}  // namespace raido::loops::gpu
