#include "loops/lower/invariants.h"

#include <algorithm>

namespace raido::loops {
namespace {

/// The statements on scalars, directly in the loop's body, that do the same in every iteration.
schedule::Statements invariant_statements(const ir::Statement& loop) {
  const ir::Body& body =
      loop.is<ir::Soac>() ? loop.as<ir::Soac>()->body : loop.as<ir::Loop>()->body;
  ir::OperandSet fixed = schedule::free_set(loop);
  schedule::Statements invariant;
  for (const ir::Statement* each : body.statements) {
    const bool is_scalar = each->is<ir::Primitive>() || each->is<ir::Assert>() ||
                           each->is<ir::Alias>() || each->is<ir::Index>() || each->is<ir::Tuning>();
    if (is_scalar && !each->result()->is_array() &&
        std::ranges::all_of(ir::free_variables(*each),
                            [&](Operand used) { return fixed.contains(used); })) {
      invariant.push_back(each);
      fixed.insert(each->result());
    }
  }
  return invariant;
}

}  // namespace

void with_invariants_ahead(Lowering& lowering, const ir::Statement& loop, Expression runs,
                           const Builder::Emit& emit_loop) {
  const schedule::Statements invariant =
      lowering.target.gpu ? schedule::Statements() : invariant_statements(loop);
  lowering.builder.branch(invariant.empty() ? true : runs, [&] {
    Knowing knowing(lowering);
    for (const ir::Statement* statement : invariant) {
      lowering.lower(*statement);
      knowing.add(statement, lowering.values(statement->results));
    }
    emit_loop();
  });
}

}  // namespace raido::loops
