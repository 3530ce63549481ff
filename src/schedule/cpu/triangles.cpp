#include "schedule/cpu/triangles.h"

#include "ir/traverse.h"

namespace raido::schedule::cpu {

using namespace ir;

namespace {

/// For each index that the SOAC or a loop inside it binds, the number of its iterations.
OperandMap<Operand> bounds_of_indices(const Statement& soac) {
  OperandMap<Operand> bounds;
  const auto note = [&](const Statement& statement) {
    if (const auto* inner = statement.as<Soac>()) {
      bounds[inner->index] = inner->width;
    } else if (const auto* loop = statement.as<Loop>(); loop != nullptr && loop->index != nullptr) {
      bounds[loop->index] = loop->bound;
    }
  };
  note(soac);
  for_each_statement(soac.as<Soac>()->body, note);
  return bounds;
}

/// The operand from which a size takes its magnitude: the bound of an index, or the first variable
/// of a sum or difference. Null for any other size.
Operand leading_operand(Operand size, const OperandMap<Operand>& bounds) {
  if (const auto bound = bounds.find(size); bound != bounds.end()) {
    return bound->second;
  }
  if (const auto* difference = defined_by(Op::Sub, size)) {
    return difference->operands[0];
  }
  if (const auto* sum = defined_by(Op::Add, size)) {
    return sum->operands[sum->operands[0]->is_constant() ? 1 : 0];
  }
  return nullptr;
}

}  // namespace

Cost average_triangles(const Cost& cost, const Statement& soac, const OperandSet& outside) {
  const OperandMap<Operand> bounds = bounds_of_indices(soac);
  return cost.halved([&](Operand size) {
    Operand limit = size;
    while (limit != nullptr && !limit->is_constant() && !outside.contains(limit)) {
      limit = leading_operand(limit, bounds);
    }
    return limit != size ? limit : nullptr;
  });
}

}  // namespace raido::schedule::cpu
