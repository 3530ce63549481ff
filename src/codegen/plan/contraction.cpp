#include "codegen/plan/contraction.h"

#include <algorithm>

namespace raido::codegen {

using namespace ir;

namespace {

using Statements = std::vector<const Statement*>;

/// Whether the statement is cheap, and makes no array, so that it may be repeated.
bool is_light(const Statement* statement) {
  return statement->is<Primitive>() || statement->is<Assert>() || statement->is<Index>() ||
         statement->is<Alias>() || statement->is<Slice>() || statement->is<Rearrange>();
}

bool all_scalars(OperandSpan operands) {
  return std::all_of(operands.begin(), operands.end(), [](Operand operand) {
    return !operand->is_array() && operand->element() != Scalar::Unit;
  });
}

bool uses_any(const Statement& statement, const OperandSet& variables) {
  const Operands used = free_variables(statement);
  return std::any_of(used.begin(), used.end(), [&](Operand x) { return variables.contains(x); });
}

OperandSet dependents(const Statements& statements, Operand variable) {
  OperandSet found = {variable};
  for (const Statement* statement : statements) {
    if (uses_any(*statement, found)) {
      found.insert(statement->results.begin(), statement->results.end());
    }
  }
  return found;
}

/// The statements needed for `results` and `checks`, when the `given` values are at hand.
Body slice(const Statements& statements, const Operands& results, const Operands& checks,
           const Operands& given) {
  OperandSet needed(results.begin(), results.end());
  needed.insert(checks.begin(), checks.end());
  Body body{{}, results};
  for (auto each = statements.rbegin(); each != statements.rend(); ++each) {
    if (std::any_of((*each)->results.begin(), (*each)->results.end(), [&](Operand result) {
          return needed.contains(result) && position_of(result, given) < 0;
        })) {
      needed.merge(free_set(**each));
      body.statements.push_back(*each);
    }
  }
  std::reverse(body.statements.begin(), body.statements.end());
  return body;
}

/// Whether the statement only reduces scalars, with a width and operators from `outside`.
bool is_fixed_reduction(const Statement& statement, const OperandSet& outside) {
  const auto* soac = statement.as<Soac>();
  if (soac == nullptr || is_stream(*soac) || !all_scalars(statement.results)) {
    return false;
  }
  Operands fixed = {soac->width};
  for (const Output& output : soac->outputs) {
    append(fixed, output.combiner.neutral);
    append(fixed, free_variables(output.combiner.lambda.body, output.combiner.lambda.parameters));
  }
  return std::all_of(fixed.begin(), fixed.end(),
                     [&](Operand x) { return x->is_constant() || outside.contains(x); });
}

/// Divides the reduction's body between packing and the kernel. `before` leads up to it.
bool split(Contraction& contraction, Operand row, Statements before) {
  const Body& body = contraction.reduction->as<Soac>()->body;
  before.insert(before.end(), body.statements.begin(), body.statements.end());
  const OperandSet of_row = dependents(before, row);
  const OperandSet of_column = dependents(before, contraction.columns->as<Soac>()->index);
  OperandSet used_with_row(body.results.begin(), body.results.end());
  Operands row_checks;
  Operands other_checks;
  for (const Statement* statement : body.statements) {
    const bool with_row = uses_any(*statement, of_row);
    if (with_row) {
      used_with_row.merge(free_set(*statement));
    }
    if (statement->is<Assert>()) {
      append(with_row ? row_checks : other_checks, statement->results);
    }
  }
  Operands packed;
  for (const Statement* statement : body.statements) {
    for (const Operand result : statement->results) {
      if (of_column.contains(result) && !of_row.contains(result) &&
          used_with_row.contains(result) && all_scalars(Operands{result})) {
        packed.push_back(result);
      }
    }
  }
  contraction.packing = slice(before, packed, other_checks, {});
  contraction.kernel = slice(before, body.results, row_checks, packed);
  return !packed.empty() && size_of(contraction.kernel) <= 40 && !has_loops(contraction.kernel);
}

}  // namespace

std::optional<Contraction> find_contraction(const Statement& rows) {
  const Soac& outer = *rows.as<Soac>();
  Statements before = outer.body.statements;
  if (!is_map(outer) || before.empty() || before.back()->results != outer.body.results) {
    return std::nullopt;
  }
  Contraction contraction{before.back()};
  before.pop_back();
  const auto* middle = contraction.columns->as<Soac>();
  if (middle == nullptr || !is_map(*middle) || !all_scalars(middle->body.results) ||
      !std::all_of(before.begin(), before.end(), is_light)) {
    return std::nullopt;
  }
  const Statements& inside = middle->body.statements;
  const auto found = std::find_if_not(inside.begin(), inside.end(), is_light);
  const OperandSet outside = free_set(rows);
  if (found == inside.end() || !is_fixed_reduction(**found, outside) ||
      !(middle->width->is_constant() || outside.contains(middle->width))) {
    return std::nullopt;
  }
  contraction.reduction = *found;
  before.insert(before.end(), inside.begin(), found);
  if (!split(contraction, outer.index, before)) {
    return std::nullopt;
  }
  before.insert(before.end(), found + 1, inside.end());
  contraction.finish = {before, middle->body.results};
  return contraction;
}

std::optional<ColumnFold> find_column_fold(const Statement& columns, const Lanes& lanes) {
  const auto is_short = [](const Soac& soac) {
    return soac.width->is_constant() && soac.width->constant.integer() <= 32;
  };
  const Statements& inside = columns.as<Soac>()->body.statements;
  const auto found = std::find_if_not(inside.begin(), inside.end(), is_light);
  if (found == inside.end() || !lanes.staged.empty() ||
      !is_fixed_reduction(**found, free_set(columns)) || is_short(*columns.as<Soac>()) ||
      is_short(*(*found)->as<Soac>())) {
    return std::nullopt;
  }
  const Soac& reduction = *(*found)->as<Soac>();
  const OperandSet of_step = dependents(reduction.body.statements, reduction.index);
  Operands checks;
  bool walks_down = false;
  for (const Statement* statement : reduction.body.statements) {
    append(checks, statement->is<Assert>() ? statement->results : Operands());
    const auto* index = statement->as<Index>();
    walks_down |= index != nullptr && lanes.addresses.at(statement) == Spread::Consecutive &&
                  std::any_of(index->indices.begin(), index->indices.end(), [&](Operand each) {
                    return of_step.contains(each) && !lanes.varies(each);
                  });
  }
  Statements before(inside.begin(), found);
  before.insert(before.end(), reduction.body.statements.begin(), reduction.body.statements.end());
  ColumnFold fold{*found, slice(before, reduction.body.results, checks, {})};
  return walks_down && size_of(fold.kernel) <= 20 && !has_loops(fold.kernel) ? std::optional(fold)
                                                                             : std::nullopt;
}

}  // namespace raido::codegen
