#include "optimise/analysis.h"
#include "optimise/passes.h"

namespace raido::optimise {
namespace {

// In statements. A function this small costs less than its calls would.
constexpr int always_inlined = 60;
// How much the copies of one function may add to the program.
constexpr int most_growth = 3000;

/// Copies a callee's body to a call.
class Expansion : public ir::Rewriter {
 public:
  Expansion(ir::Builder& builder, const Statement& call) : Rewriter(builder), call_(call) {}
  using Rewriter::rewrite;

  void rewrite(const Statement& statement) override {
    const std::uint16_t inherited = depth_ == 0
                                        ? call_.attributes.flags & ~ir::Attributes::Inline
                                        : call_.attributes.flags & ir::Attributes::WarnChecks;
    builder.provenance.attributes.flags |= inherited;
    if (statement.is<ir::Assert>()) {
      ir::Assert copy = *rebuild(statement)->as<ir::Assert>();
      copy.backtrace.push_back(call_.location);
      builder.bind(std::move(copy), rebind(statement.results));
      return;
    }
    ++depth_;
    Rewriter::rewrite(statement);
    --depth_;
  }

 private:
  const Statement& call_;
  int depth_ = 0;
};

class Inliner : public ir::Rewriter {
 public:
  Inliner(ir::Builder& builder, const ir::Program& program, Workspace& workspace)
      : Rewriter(builder), workspace_(workspace) {
    ir::for_each_statement(program, [&](const Statement& statement) {
      if (const auto* call = statement.as<ir::Call>()) {
        ++callees_[call->function].calls;
      }
    });
  }
  using Rewriter::rewrite;

  ir::Function rewrite(const ir::Function& function) override {
    ir::Function result = Rewriter::rewrite(function);
    Callee& callee = callees_[function.name];
    callee.definition = result;
    callee.size = ir::size_of(result.body);
    return result;
  }

  void rewrite(const Statement& statement) override {
    const auto* call = statement.as<ir::Call>();
    Callee* callee = call != nullptr ? &callees_[call->function] : nullptr;
    if (callee != nullptr && !callee->definition) {
      callee->is_recursive = true;
    }
    if (callee == nullptr || !is_worth_inlining(*callee, statement.attributes)) {
      Rewriter::rewrite(statement);
      return;
    }
    workspace_.count("inline-call");
    Expansion expansion(builder, statement);
    expansion.substitute(callee->definition->parameters, lookup(call->arguments));
    const Operands results = expansion.inline_body(callee->definition->body);
    for (std::size_t position = 0; position < results.size(); ++position) {
      substitute(statement.results[position],
                 builder.alias(results[position], lookup(statement.results[position]->type)));
    }
  }

 private:
  struct Callee {
    std::optional<ir::Function> definition;  ///< Once its own calls have been inlined.
    int size = 0;
    int calls = 0;
    bool is_recursive = false;
  };

  static bool is_worth_inlining(const Callee& callee, ir::Attributes call) {
    if (callee.is_recursive) {
      return false;
    }
    call.flags |= callee.definition->attributes.flags;
    const auto differentiates = std::mem_fn(&Statement::is<ir::Differentiate>);
    return !call.has(ir::Attributes::NoInline) &&
           (callee.size <= always_inlined ||
            std::int64_t{callee.size} * (callee.calls - 1) <= most_growth ||
            call.has(ir::Attributes::Inline) ||
            ir::contains(callee.definition->body, differentiates));
  }

  Workspace& workspace_;
  std::unordered_map<Name, Callee> callees_;
};

}  // namespace

ir::Program inline_calls(const ir::Program& program, Workspace& workspace) {
  ir::Builder builder(workspace.context);
  Inliner inliner(builder, program, workspace);
  ir::Program result{{}, {}, program.entry_points};
  for (const ir::Function& function : program.functions) {
    result.functions.push_back(inliner.rewrite(function));
  }
  // The functions have kept the old globals, so those are bound again to their new values.
  result.constants = builder.body([&] {
    for (const Statement* statement : program.constants.statements) {
      const Operands values = inliner.inline_body({{statement}, statement->results});
      for (std::size_t position = 0; position < values.size(); ++position) {
        builder.bind(ir::Alias{values[position]}, {statement->results[position]});
      }
    }
    return program.constants.results;
  });
  return remove_dead_code(result, workspace);
}

}  // namespace raido::optimise
