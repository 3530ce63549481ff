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
      if (const auto* call = statement.as<ir::Call>()) {
        needed = needed || !repeated(call->arguments, consumes(*call)).empty();
      } else if (const auto* loop = statement.as<ir::Loop>()) {
        needed = needed || !repeated(loop->initial, consumes(*loop)).empty() ||
                 !repeated(loop->body.results, consumes(*loop)).empty();
      }
    });
    return needed;
  }

  /// Each use gets a copy, which the optimiser removes where it is only read.
  Operand lookup(Operand old) override {
    const Operand operand = Rewriter::lookup(old);
    return consumed_globals_.contains(old) ? builder.copy(operand) : operand;
  }

  void rewrite(const ir::Statement& statement) override {
    if (const auto* call = statement.as<ir::Call>()) {
      ir::Call apart{call->function, separated(call->arguments, consumes(*call))};
      builder.bind(std::move(apart), rebind(statement.results));
    } else if (const auto* loop = statement.as<ir::Loop>()) {
      const ir::Statement& rebuilt = *rebuild(statement);
      ir::Loop apart = *rebuilt.as<ir::Loop>();
      apart.initial = separated(loop->initial, consumes(*loop));
      builder.bind(std::move(apart), rebuilt.results);
    } else {
      Rewriter::rewrite(statement);
    }
  }

  ir::Body rewrite_body(const ir::Body& body, const ir::Statement* owner) override {
    const auto* loop = owner != nullptr ? owner->as<ir::Loop>() : nullptr;
    if (loop == nullptr || &body != &loop->body) {
      return Rewriter::rewrite_body(body, owner);
    }
    return builder.body([&] {
      inline_body({body.statements});
      return separated(body.results, consumes(*loop));
    });
  }

 private:
  std::vector<bool> consumes(const ir::Call& call) const {
    return functions_.at(call.function)->consumes;
  }

  std::vector<bool> consumes(const ir::Loop& loop) const {
    std::vector<bool> consumed;
    for (const Operand parameter : loop.parameters) {
      consumed.push_back(ownership_.is_consumed(parameter));
    }
    return consumed;
  }

  /// The places of the consumed operands that may share memory with an earlier such.
  std::vector<std::size_t> repeated(ir::OperandSpan operands,
                                    const std::vector<bool>& consumed) const {
    std::vector<std::size_t> places;
    ir::OperandSet held;
    for (std::size_t position = 0; position < operands.size(); ++position) {
      const ir::Operands roots =
          consumed[position] ? ownership_.roots(operands[position]) : ir::Operands();
      if (std::ranges::any_of(roots, [&](Operand root) { return held.contains(root); })) {
        places.push_back(position);
      }
      held.insert(roots.begin(), roots.end());
    }
    return places;
  }

  ir::Operands separated(ir::OperandSpan old, const std::vector<bool>& consumed) {
    ir::Operands operands = lookup(old);
    for (const std::size_t position : repeated(old, consumed)) {
      operands[position] = builder.copy(operands[position]);
    }
    return operands;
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
