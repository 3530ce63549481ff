// Unswitching: takes a branch out of a SOAC, where only one of its sides calls a function that
// gives an array. Such a call keeps a SOAC out of the vector lanes, and within one thread of a GPU.
//
//     map (\a -> if n <= 16 then small a else large a)
//         =>   if n <= 16 then map small else map large
//
// The condition must have been hoisted already. The pass only copies the SOAC, and the simplifier
// then decides the branch in each copy.

#include <algorithm>

#include "optimise/analysis.h"
#include "optimise/passes.h"

namespace raido::optimise {
namespace {

/// A SOAC with more statements is too large for the lanes anyway. This also bounds the copies.
constexpr int largest_body = 2500;

bool calls_for_array(const ir::Body& body) {
  return ir::contains(body, [](const Statement& each) {
    return each.is<ir::Call>() && std::ranges::any_of(each.results, &ir::Value::is_array);
  });
}

/// The condition of a branch that is worth taking out of the SOAC, or null.
Operand find_condition(const Statement& statement) {
  const ir::Soac& soac = *statement.as<ir::Soac>();
  const auto is_plain = [](const ir::Output& output) {
    return output.kind == ir::OutputKind::Collect || output.kind == ir::OutputKind::Reduce;
  };
  for (const Statement* each : soac.body.statements) {
    const auto* branch = each->as<ir::If>();
    if (branch != nullptr && std::ranges::all_of(soac.outputs, is_plain) &&
        calls_for_array(branch->then_body) != calls_for_array(branch->else_body) &&
        ir::position_of(branch->condition, ir::free_variables(statement)) >= 0 &&
        ir::size_of(soac.body) <= largest_body) {
      return branch->condition;
    }
  }
  return nullptr;
}

ir::Body unswitch_body(const ir::Body& body, Workspace& workspace);

const Statement* unswitch_statement(const Statement* statement, Workspace& workspace) {
  ir::Context& context = workspace.context;
  if (statement->is<ir::Soac>() || statement->is<ir::If>() || statement->is<ir::Loop>()) {
    statement = ir::with_bodies(
        context, *statement, [&](const ir::Body& body) { return unswitch_body(body, workspace); });
  }
  const Operand condition = statement->is<ir::Soac>() ? find_condition(*statement) : nullptr;
  if (condition == nullptr) {
    return statement;
  }
  workspace.count("unswitch");
  ir::Builder builder(context);
  const auto copy = [&] {
    return builder.body(
        [&] { return ir::Rewriter(builder).inline_body({{statement}, statement->results}); });
  };
  return context.statement(ir::If{condition, copy(), copy()}, statement->results,
                           {.location = statement->location});
}

ir::Body unswitch_body(const ir::Body& body, Workspace& workspace) {
  ir::Body result = body;
  for (const Statement*& statement : result.statements) {
    statement = unswitch_statement(statement, workspace);
  }
  return result;
}

}  // namespace

ir::Program unswitch(const ir::Program& program, Workspace& workspace) {
  ir::Program result = program;
  for (ir::Function& function : result.functions) {
    if (calls_for_array(function.body)) {
      function.body = unswitch_body(function.body, workspace);
    }
  }
  return result;
}

}  // namespace raido::optimise
