#include "schedule/gpu/tiles.h"

#include <algorithm>

#include "schedule/accesses.h"

namespace raido::schedule::gpu {
namespace {

// Each value that a tile holds needs shared memory of its own.
constexpr std::size_t most_shared_values = 3;
constexpr std::size_t most_transposed_reads = 2;

/// Whether the statement is harmless on any operands. Threads beyond the edge of the result still
/// run the core and the operator, on values that mean nothing.
bool cannot_fail(const Statement* statement) {
  if (statement->is<ir::Alias>()) {
    return !statement->result()->is_array();
  }
  const auto* primitive = statement->as<ir::Primitive>();
  return primitive != nullptr &&
         !(ir::is_division(primitive->op) && is_integer(statement->result()->element()));
}

/// Whether the reduction has a single self-contained operator that cannot fail, and uses nothing
/// that the columns compute beside it.
bool stands_alone(const Contraction& nest) {
  const ir::Soac& steps = *nest.reduction->as<ir::Soac>();
  const ir::Combiner& combiner = steps.outputs[0].combiner;
  const auto is_beside_it = [&](Operand used) {
    return std::ranges::count(nest.columns->as<ir::Soac>()->body.statements, used->definition) != 0;
  };
  return steps.outputs.size() == 1 &&
         std::ranges::all_of(combiner.lambda.body.statements, cannot_fail) &&
         std::ranges::all_of(combiner.neutral, &ir::Value::is_constant) &&
         ir::free_variables(combiner.lambda.body, combiner.lambda.parameters).empty() &&
         std::ranges::none_of(ir::free_variables(*nest.reduction), is_beside_it);
}

}  // namespace

std::optional<Contraction> find_tileable(const Statement& rows) {
  std::optional<Contraction> nest = find_contraction(rows);
  if (!nest || !stands_alone(*nest) || !std::ranges::all_of(nest->core.statements, cannot_fail)) {
    return std::nullopt;
  }
  const Operands& down = nest->sides[0].values;
  const Operands& across = nest->sides[1].values;
  if (down.empty() || across.empty() || down.size() + across.size() > most_shared_values) {
    return std::nullopt;
  }
  return nest;
}

std::optional<Contraction> find_tileable(const Statements& levels) {
  std::optional<Contraction> nest =
      levels.size() > 1 ? find_tileable(*levels.end()[-2]) : std::nullopt;
  if (nest && !is_fixed_by(*nest->reduction->as<ir::Soac>(), free_set(*levels[0]))) {
    return std::nullopt;
  }
  return nest;
}

TransposedReads find_transposed_reads(const Statements& levels, const Flow& flow) {
  const ir::Soac& last = *levels.back()->as<ir::Soac>();
  const ir::OperandSet outside = free_set(*levels[0]);
  const ir::OperandSet outside_last = free_set(*levels.back());
  const auto is_fixed = [&](Operand x) { return outside_last.contains(x) || x == last.index; };
  TransposedReads found;
  for (const Statement* statement : last.body.statements) {
    const auto* read = statement->as<ir::Index>();
    if (read == nullptr || statement->result()->is_array() ||
        read->array->element() == Scalar::Unit || !outside.contains(read->array) ||
        ir::position_of(last.index, read->indices) < 0 ||
        !std::ranges::all_of(ir::free_variables(*statement), is_fixed)) {
      continue;
    }
    const int contiguous = contiguous_dimension(read->array, flow);
    for (std::size_t depth = 0; contiguous >= 0 && depth + 1 < levels.size(); ++depth) {
      if (read->indices[contiguous] == levels[depth]->as<ir::Soac>()->index &&
          (found.reads.empty() || depth == found.across) &&
          found.reads.size() < most_transposed_reads) {
        found.across = depth;
        found.reads.push_back(statement);
      }
    }
  }
  return found;
}

}  // namespace raido::schedule::gpu
