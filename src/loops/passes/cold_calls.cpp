// The `use-cold-calls` pass, which passes.h describes. It saves the C compiler's time.

#include "loops/passes/passes.h"
#include "loops/traverse.h"

namespace raido::loops {
namespace {

Expression cold_form_of(Expression node) {
  if (node->calls(intrinsics::allocate)) {
    return call(intrinsics::cold_allocate, node->operands);
  }
  if (node->calls(intrinsics::release)) {
    return call(intrinsics::cold_release, node->operands);
  }
  return node->calls(intrinsics::plan) ? call(intrinsics::cold_plan, node->operands) : node;
}

void cool(Body& body) {
  for (Statement& statement : body) {
    if (auto* branch = statement.as<If>()) {
      cool(branch->then_body);
      cool(branch->else_body);
    } else if (auto* run = statement.as<RunTask>()) {
      run->is_cold = true;
    } else if (!is_loop(statement)) {
      replace_nodes(statement, cold_form_of);
    }
  }
}

}  // namespace

void use_cold_calls(Program& program) {
  for (Function& function : program.functions) {
    if (function.role == Function::Role::Entry || function.role == Function::Role::Initialiser) {
      cool(function.body);
    }
  }
}

}  // namespace raido::loops
