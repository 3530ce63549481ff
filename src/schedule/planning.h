#pragma once

// What the passes that give SOACs their plans have in common.

#include "ir/soacs.h"
#include "optimise/passes.h"
#include "schedule/flow.h"

namespace raido::schedule {

using optimise::Workspace;

/// Emits one way to compute a statement, and gives its results.
using Version = std::function<Operands()>;

/// Emits `first` where the condition holds and `second` elsewhere, or only one of them if the
/// condition is a constant.
Operands emit_versions(ir::Builder& builder, Operand condition, const Version& first,
                       const Version& second);

/// Emits the SOAC, which has not been emitted yet, with another schedule and plan.
Operands emit_planned(ir::Builder& builder, const Statement& soac, ir::Schedule schedule,
                      const ir::Plan& plan);

/// Emits a size of the machine.
Operand machine_size(ir::Builder& builder, ir::Tuning::Source source);

/// Emits the product of the factors, capped at 2^30 so that it cannot overflow. That is more
/// than any limit that it is compared with.
Operand capped_product(ir::Builder& builder, OperandSpan factors);

/// Takes a statement that has not been emitted yet. Emits what replaces it, and gives the results.
using StatementRewrite = std::function<Operands(ir::Builder&, const Statement& soac)>;

using StatementTest = std::function<bool(const Statement&)>;

/// The program with each statement that `is_chosen` replaced, inner ones first. It looks only
/// inside the statements that it `enters`. All else keeps its variables, so that facts about them
/// hold.
ir::Program rewrite_statements(const ir::Program& program, ir::Context& context,
                               const StatementTest& enters, const StatementTest& is_chosen,
                               const StatementRewrite& rewrite);

/// The program with each SOAC of this strategy replaced, inner ones first.
ir::Program rewrite_soacs(const ir::Program& program, ir::Context& context, ir::Strategy strategy,
                          const StatementRewrite& rewrite);

/// Gives a builder the location of a statement, and no certificates or attributes, until the end of
/// the scope. That suits arithmetic on sizes, which cannot fail and should be free to move.
class Beside : ir::Under {
 public:
  Beside(ir::Builder& builder, const Statement& statement)
      : Under(builder, ir::Provenance{.location = statement.location}) {}
};

}  // namespace raido::schedule
