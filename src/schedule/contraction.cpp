#include "schedule/contraction.h"

#include <algorithm>

#include "schedule/accesses.h"

namespace raido::schedule {

using namespace ir;

namespace {

/// Fills in the core and the sides.
void sort_statements(Contraction& nest) {
  const Soac& steps = *nest.reduction->as<Soac>();
  Statements all = nest.prologue;
  all.insert(all.end(), steps.body.statements.begin(), steps.body.statements.end());
  const OperandSet of_row = dependents(all, nest.rows->as<Soac>()->index);
  const OperandSet of_column = dependents(all, nest.columns->as<Soac>()->index);
  // All of the reduction's body belongs to a step, even what is invariant, since its checks must
  // not run if there are no steps.
  OperandSet of_step = {steps.index};
  nest.core.results = steps.body.results;
  for (const Statement* statement : steps.body.statements) {
    of_step.insert(statement->results.begin(), statement->results.end());
    if (of_row.contains(statement->result()) && of_column.contains(statement->result())) {
      nest.core.statements.push_back(statement);
    }
  }
  for (const Operand input : free_variables(nest.core)) {
    const bool is_fixed = !of_row.contains(input) && !of_step.contains(input);
    if (of_column.contains(input) ? !of_row.contains(input) : !is_fixed) {
      Contraction::Side& side = nest.sides[of_column.contains(input) ? 1 : 0];
      (input->element() == Scalar::Unit ? side.certificates : side.values).push_back(input);
    }
  }
}

}  // namespace

std::optional<Contraction> find_contraction(const Statement& rows) {
  const Statements& outer = rows.as<Soac>()->body.statements;
  const auto* columns = outer.empty() ? nullptr : outer.back()->as<Soac>();
  if (columns == nullptr || !is_map(*columns)) {
    return std::nullopt;
  }
  const Statements& inner = columns->body.statements;
  const auto found = std::ranges::find_if(inner, &Statement::is<Soac>);
  if (found == inner.end() || !is_scalar_reduction(**found)) {
    return std::nullopt;
  }
  Contraction nest{&rows, outer.back(), *found, {outer.begin(), outer.end() - 1}};
  nest.prologue.insert(nest.prologue.end(), inner.begin(), found);
  sort_statements(nest);
  return nest;
}

bool is_scalar_reduction(const Statement& statement) {
  const auto* soac = statement.as<Soac>();
  const auto reduces = [](const Output& output) { return output.kind == OutputKind::Reduce; };
  const auto is_number = [](Operand result) {
    return !result->is_array() && result->element() != Scalar::Unit;
  };
  return soac != nullptr && !is_stream(*soac) && std::ranges::all_of(soac->outputs, reduces) &&
         std::ranges::all_of(statement.results, is_number);
}

bool is_fixed_by(const Soac& soac, const OperandSet& outside) {
  Operands used = {soac.width};
  for (const Output& output : soac.outputs) {
    append(used, output.combiner.neutral);
    append(used, free_variables(output.combiner.lambda.body, output.combiner.lambda.parameters));
  }
  return std::ranges::all_of(used, [&](Operand x) { return is_from(outside, x); });
}

bool is_light(const Statement* statement) {
  return statement->is<Primitive>() || statement->is<Assert>() || statement->is<Index>() ||
         statement->is<Alias>() || statement->is<Slice>() || statement->is<Rearrange>();
}

}  // namespace raido::schedule
