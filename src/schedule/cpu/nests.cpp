#include "schedule/cpu/nests.h"

#include <algorithm>

namespace raido::schedule::cpu {

using namespace ir;

namespace {

/// A tile has a copy of its kernel for each of its results.
constexpr int largest_tile_kernel = 40;
constexpr int largest_column_kernel = 20;

/// The statements that `results` need, when the `given` values are at hand.
Body slice_given(const Statements& statements, const Operands& results, const Operands& given) {
  OperandSet needed(results.begin(), results.end());
  const auto is_missing = [&](Operand result) {
    return needed.contains(result) && position_of(result, given) < 0;
  };
  Body body{{}, results};
  for (auto each = statements.rbegin(); each != statements.rend(); ++each) {
    if (std::ranges::any_of((*each)->results, is_missing)) {
      needed.merge(free_set(**each));
      body.statements.push_back(*each);
    }
  }
  std::ranges::reverse(body.statements);
  return body;
}

bool is_short(const Soac& soac) {
  return soac.width->is_constant() && soac.width->constant.integer() <= 32;
}

}  // namespace

std::optional<Tiling> find_tiling(const Statement& rows) {
  const std::optional<Contraction> nest = find_contraction(rows);
  if (!nest) {
    return std::nullopt;
  }
  const Soac& columns = *nest->columns->as<Soac>();
  const Soac& steps = *nest->reduction->as<Soac>();
  const OperandSet outside = free_set(rows);
  if (!is_map(*rows.as<Soac>()) || nest->columns->results != rows.as<Soac>()->body.results ||
      has_array(columns.body.results) || !std::ranges::all_of(nest->prologue, is_light) ||
      !is_fixed_by(columns, outside) || !is_fixed_by(steps, outside)) {
    return std::nullopt;
  }
  Tiling tiling{*nest};
  for (const Operand value : nest->sides[1].values) {
    if (!value->is_array() && std::ranges::count(steps.body.statements, value->definition) != 0) {
      tiling.packed.push_back(value);
    }
  }
  tiling.kernel = slice_given(steps.body.statements, steps.body.results, tiling.packed);
  if (tiling.packed.empty() || size_of(tiling.kernel) > largest_tile_kernel ||
      has_loops(tiling.kernel)) {
    return std::nullopt;
  }
  return tiling;
}

const Statement* find_column_fold(const Statement& columns, const Lanes& lanes) {
  const Statements& inside = columns.as<Soac>()->body.statements;
  const auto found = std::ranges::find_if_not(inside, is_light);
  if (found == inside.end() || !lanes.staged.empty() || !is_scalar_reduction(**found)) {
    return nullptr;
  }
  const Soac& steps = *(*found)->as<Soac>();
  if (!is_fixed_by(steps, free_set(columns)) || is_short(*columns.as<Soac>()) || is_short(steps) ||
      size_of(steps.body) > largest_column_kernel || has_loops(steps.body)) {
    return nullptr;
  }
  const OperandSet of_step = dependents(steps.body.statements, steps.index);
  const auto picks_row = [&](Operand index) {
    return of_step.contains(index) && !lanes.accesses.varies(index);
  };
  const auto walks_down = [&](const Statement* each) {
    return each->is<Index>() && lanes.accesses.address(*each) == Spread::Consecutive &&
           std::ranges::any_of(each->as<Index>()->indices, picks_row);
  };
  return std::ranges::any_of(steps.body.statements, walks_down) ? *found : nullptr;
}

Operands scatter_over(Builder& builder, Operand width, Schedule schedule, const Plan& plan,
                      const Operands& arrays,
                      const std::function<Operands(Operand, const Operands&)>& step) {
  Soac soac{.width = width, .schedule = schedule, .plan = plan};
  const Operands parameters = builder.context.variables_like(arrays);
  for (std::size_t position = 0; position < arrays.size(); ++position) {
    soac.outputs.push_back({.kind = OutputKind::Accumulate,
                            .parameters = {parameters[position]},
                            .initial = {arrays[position]},
                            .depth = arrays[position]->rank()});
  }
  soac.index = builder.context.variable({Scalar::I64}, Name("i"));
  soac.body = builder.body([&] { return step(soac.index, parameters); });
  return builder.soac(std::move(soac));
}

Operands write_elements(Builder& builder, const Operands& arrays, const Operands& indices,
                        const Operands& elements) {
  return builder.bind(Accumulate{arrays, indices, elements, {}, true},
                      builder.context.variables_like(arrays));
}

}  // namespace raido::schedule::cpu
