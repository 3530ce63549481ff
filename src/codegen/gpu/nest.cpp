#include "codegen/gpu/nest.h"

#include <algorithm>

#include "codegen/gpu/tiles.h"

namespace raido::codegen::gpu {
namespace {

/// The accumulators that a launch which runs out of heap may spoil. A plain scatter only writes
/// some of what the next attempt will, but threads that share values may pass on wrong ones.
std::set<Code> spoilt_memories(const Nest& nest) {
  const bool shares_values = nest.levels.size() > 1 || !nest.prefixes.empty();
  std::set<Code> memories;
  for (const ir::Output& output : nest.level(0).outputs) {
    if (shares_values || !output.combiner.empty()) {
      for (const Value& array : nest.emitter.values(output.initial)) {
        memories.insert(array.memory);
      }
    }
  }
  return memories;
}

void launch_stranded_checks(const Nest& nest) {
  Emitter& emitter = nest.emitter;
  // A fold enters even its empty segments.
  const std::size_t depth = nest.levels.size() - (nest.combiners.empty() ? 0 : 1);
  nest.for_stranded_checks(depth, [&](const Codes& widths) {
    const Code count = emitter.number("count", element_count(widths));
    emitter.launch(
        {"checks", nest.location(), fmt::format("rd_blocks_for(worker, {}, 1)", count)}, [&] {
          emitter.for_each_in_grid(
              count, [&](const Code& flat) { nest.enter(emitter.unflatten(flat, widths)); });
        });
  });
}

}  // namespace

std::vector<const Statement*> levels_of(const Statement& top) {
  std::vector<const Statement*> levels = {&top};
  for (;;) {
    const ir::Soac& outer = *levels.back()->as<ir::Soac>();
    const auto* inner =
        outer.body.statements.empty() ? nullptr : outer.body.statements.back()->as<ir::Soac>();
    if (inner == nullptr || inner->schedule != outer.schedule) {
      return levels;
    }
    levels.push_back(outer.body.statements.back());
  }
}

Nest::Nest(Emitter& emitter, const Statement& soac) : emitter(emitter), levels(levels_of(soac)) {
  for (const Statement* each : levels) {
    widths.push_back(emitter.text(each->as<ir::Soac>()->width));
  }
  for (const Statement* statement : last().body.statements) {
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
    const bool accumulates = output->kind == ir::OutputKind::Accumulate;
    for (int position = 0; position < output->count; ++position) {
      // A block's threads all learn a reduction's result, so it needs no place.
      const bool stays_in_registers = emitter.in_kernel() && !output.results[position]->is_array();
      targets.push_back(accumulates          ? emitter.value(output->initial[position])
                        : stays_in_registers ? Value()
                                             : emitter.storage_for(output.results[position]));
      targets.back().is_contended = accumulates;
    }
  }
}

Values Nest::enter(const Codes& indices) const {
  Values places = targets;
  for (std::size_t depth = 0; depth + 1 < levels.size() && depth < indices.size(); ++depth) {
    const ir::Soac& soac = level(depth);
    const Statement& inner = *levels[depth + 1];
    Values next(inner.results.size());
    auto place = places.begin();
    for (const ir::BoundOutput& output : ir::outputs_of(*levels[depth])) {
      emitter.bind(output->parameters, {place, place + output->count});
      for (const Operand value : output.values) {
        next[ir::position_of(value, inner.results)] =
            output->kind == ir::OutputKind::Collect ? place->row(indices[depth]) : *place;
        ++place;
      }
    }
    emitter.bind(soac.index, {Scalar::I64, indices[depth]});
    std::for_each(soac.body.statements.begin(), soac.body.statements.end() - 1,
                  [&](const Statement* each) { emitter.emit(*each); });
    places = std::move(next);
  }
  return places;
}

void Nest::run(const Codes& indices) const {
  emitter.emit_iteration(*levels.back(), indices.back(), enter(indices));
}

void Nest::for_stranded_checks(std::size_t depth,
                               const std::function<void(const Codes&)>& reach) const {
  for (std::size_t outer = 1; outer < depth; ++outer) {
    const auto below = widths.begin() + static_cast<std::ptrdiff_t>(outer);
    const Code iterations =
        element_count({below, widths.begin() + static_cast<std::ptrdiff_t>(depth)});
    if (number_in(iterations).value_or(0) == 0 &&
        std::ranges::any_of(level(outer - 1).body.statements,
                            std::mem_fn(&Statement::is<ir::Assert>))) {
      emitter.out.branch(iterations + " == 0", [&] { reach({widths.begin(), below}); });
    }
  }
}

void Nest::count(const char* optimisation) const {
  emitter.count(optimisation, *levels[0]);
}

void emit_nest(Emitter& emitter, const Statement& soac) {
  Nest nest(emitter, soac);
  const Temporarily restoring(emitter.updated, spoilt_memories(nest));
  Values results = nest.targets;
  launch_stranded_checks(nest);
  if (nest.level(0).schedule == ir::Schedule::Block) {
    emit_blocks(nest);
  } else if (nest.combiners.empty()) {
    nest.count("SegMap");
    const Tiling tiling(nest);
    emitter.out.branch(
        tiling.pays(), [&] { tiling.emit(); }, [&] { emitter.in_scope([&] { emit_map(nest); }); });
  } else {
    nest.count(nest.prefixes.empty() ? "SegRed" : "SegScan");
    emit_folds(nest);
  }
  for (std::size_t position = 0; position < results.size(); ++position) {
    results[position].is_contended = false;
    emitter.bind_from_device(soac.results[position], results[position]);
  }
}

}  // namespace raido::codegen::gpu
