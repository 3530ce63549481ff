#include "schedule/gpu/host.h"

#include <algorithm>

namespace raido::schedule::gpu {

ir::Program rewrite_nests(const ir::Program& program, ir::Context& context,
                          const StatementRewrite& rewrite) {
  const auto is_host_code = [](const Statement& each) {
    return each.is<ir::If>() || each.is<ir::Loop>();
  };
  return rewrite_statements(program, context, is_host_code, is_nest, rewrite);
}

bool folds(const Statements& levels) {
  const ir::Soac& last = *levels.back()->as<ir::Soac>();
  const auto reduces = [](const ir::Output& output) {
    return output.kind == ir::OutputKind::Reduce;
  };
  return ir::is_stream(last) || std::ranges::any_of(last.outputs, reduces);
}

Operands widths_of(const Statements& levels) {
  Operands widths;
  for (const Statement* level : levels) {
    widths.push_back(level->as<ir::Soac>()->width);
  }
  return widths;
}

bool may_grow(const Statement& statement) {
  struct Survey : ir::Visitor {
    ir::OperandSet inner;
    bool grows = false;
    void bind(Operand variable) override {
      inner.insert(variable);
      grows |= std::ranges::any_of(variable->type.shape,
                                   [&](Operand size) { return inner.contains(size); });
    }
  } survey;
  ir::visit_children(statement, survey);
  return survey.grows || ir::contains({{&statement}}, &Statement::is<ir::Call>);
}

}  // namespace raido::schedule::gpu
