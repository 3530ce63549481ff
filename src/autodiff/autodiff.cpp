#include "autodiff/autodiff.h"

#include "ir/traverse.h"
#include "support/error.h"

namespace raido::autodiff {

ir::Program differentiate(const ir::Program& program, optimise::Workspace& /*workspace*/) {
  ir::for_each_statement(program, [](const ir::Statement& statement) {
    if (statement.is<ir::Differentiate>()) {
      throw CompileError({"not-differentiable", statement.location, "Raido cannot differentiate yet"});
    }
  });
  return program;
}

}  // namespace raido::autodiff
