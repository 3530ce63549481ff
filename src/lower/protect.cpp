#include "lower/protect.h"

#include <algorithm>

#include "ir/ownership.h"

namespace raido::lower {
namespace {

using ir::Operand;

class Protector : public ir::Rewriter {
 public:
  Protector(ir::Builder& builder, const ir::Program& program)
      : Rewriter(builder), functions_(program.function_table()), ownership_(functions_) {
    ownership_.analyse(program);
    for (const Operand global : program.constants.results) {
      if (ownership_.is_consumed(global)) {
        consumed_globals_.insert(global);
      }
    }
  }
  using Rewriter::lookup;
  using Rewriter::rewrite;

  bool is_needed(const ir::Program& program) const {
    bool needed = !consumed_globals_.empty();
    ir::for_each_statement(program, [&](const ir::Statement& statement) {
      needed = needed || !repeated_arguments(statement).empty();
    });
    return needed;
  }

  /// Each use gets a copy, which the optimiser removes where it is only read.
  Operand lookup(Operand old) override {
    const Operand operand = Rewriter::lookup(old);
    return consumed_globals_.contains(old) ? builder.copy(operand) : operand;
  }

  void rewrite(const ir::Statement& statement) override {
    const std::vector<std::size_t> repeated = repeated_arguments(statement);
    if (repeated.empty()) {
      Rewriter::rewrite(statement);
      return;
    }
    ir::Call call{statement.as<ir::Call>()->function, lookup(statement.as<ir::Call>()->arguments)};
    for (const std::size_t position : repeated) {
      call.arguments[position] = builder.copy(call.arguments[position]);
    }
    builder.bind(std::move(call), rebind(statement.results));
  }

 private:
  /// The arguments that a call consumes and that may share memory with an earlier such.
  std::vector<std::size_t> repeated_arguments(const ir::Statement& statement) const {
    std::vector<std::size_t> repeated;
    const auto* call = statement.as<ir::Call>();
    ir::OperandSet held;
    for (std::size_t position = 0; call != nullptr && position < call->arguments.size();
         ++position) {
      if (!functions_.at(call->function)->consumes[position]) {
        continue;
      }
      const ir::Operands roots = ownership_.roots(call->arguments[position]);
      if (std::ranges::any_of(roots, [&](Operand root) { return held.contains(root); })) {
        repeated.push_back(position);
      }
      held.insert(roots.begin(), roots.end());
    }
    return repeated;
  }

  ir::FunctionTable functions_;
  ir::Ownership ownership_;
  ir::OperandSet consumed_globals_;
};

}  // namespace

void protect_shared_arrays(ir::Program& program, ir::Context& context) {
  ir::Builder builder(context);
  if (Protector protector(builder, program); protector.is_needed(program)) {
    program = protector.rewrite(program);
    ir::infer_signatures(program);
  }
}

}  // namespace raido::lower
