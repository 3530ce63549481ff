// Common subexpression elimination: replaces a statement by an equal, earlier one that is still in
// scope. The simplifier does this for scalars and views; this pass adds loops, SOACs, calls,
// branches and fresh arrays, for which it must know what is consumed anywhere in the program.
//
//     let a = sum xs                let a = sum xs
//     let b = sum xs        =>      in a + a
//     in a + b
//
// A statement stays if it consumes anything, if its result is consumed, or if it `is_pinned`.

#include <algorithm>

#include "optimise/analysis.h"
#include "optimise/passes.h"

namespace raido::optimise {
namespace {

/// Whether branches are nested more than `levels` deep, counting this statement.
bool is_deeper_than(const Statement& statement, int levels) {
  const auto* branch = statement.as<ir::If>();
  const auto is_deep = [&](const Statement* each) { return is_deeper_than(*each, levels - 1); };
  return branch != nullptr &&
         (levels == 0 || std::ranges::any_of(branch->then_body.statements, is_deep) ||
          std::ranges::any_of(branch->else_body.statements, is_deep));
}

class SubexpressionMerger : public ir::Rewriter {
 public:
  SubexpressionMerger(ir::Builder& builder, const ir::Ownership& ownership, FunctionNames tracing,
                      Workspace& workspace)
      : Rewriter(builder),
        ownership_(ownership),
        tracing_(std::move(tracing)),
        workspace_(workspace) {}
  using Rewriter::rewrite;

  ir::Body rewrite_body(const ir::Body& body, const Statement* owner) override {
    scopes_.emplace_back();
    ir::Body result = Rewriter::rewrite_body(body, owner);
    for (const std::string& key : scopes_.back()) {
      available_.erase(key);
    }
    scopes_.pop_back();
    return result;
  }

  void rewrite(const Statement& statement) override {
    const Statement* rebuilt = rebuild(statement);
    if (!is_mergeable(statement)) {
      builder.add(rebuilt);
      return;
    }
    const auto [known, is_new] = available_.try_emplace(structural_key(*rebuilt), rebuilt);
    if (is_new) {
      scopes_.back().push_back(known->first);
      builder.add(rebuilt);
      return;
    }
    workspace_.count("merge-common");
    for (std::size_t position = 0; position < statement.results.size(); ++position) {
      const Operand earlier = known->second->results[position];
      substitute(statement.results[position], builder.alias(earlier, earlier->type));
    }
  }

 private:
  bool is_mergeable(const Statement& statement) const {
    // A key spells out everything inside its statement, so keying each `if` of a long chain, such
    // as a `match` lowers to, would take quadratic time.
    constexpr int deepest_branch = 32;
    if (statement.is<ir::If>() &&
        (scopes_.size() > deepest_branch || is_deeper_than(statement, deepest_branch))) {
      return false;
    }
    const auto is_consumed = [&](Operand result) { return ownership_.is_consumed(result); };
    return (is_expensive(statement) || statement.is<ir::If>() || statement.is<ir::ArrayLiteral>() ||
            statement.is<ir::Prefix>() || statement.is<ir::Primitive>() ||
            statement.is<ir::Index>()) &&
           !is_pinned(statement, tracing_) && ownership_.consumed_by(statement).empty() &&
           std::ranges::none_of(statement.results, is_consumed);
  }

  const ir::Ownership& ownership_;
  FunctionNames tracing_;
  Workspace& workspace_;
  std::unordered_map<std::string, const Statement*> available_;
  std::vector<std::vector<std::string>> scopes_;  ///< For each open body, the keys that it added.
};

}  // namespace

ir::Program merge_common_subexpressions(const ir::Program& program, Workspace& workspace) {
  ir::Ownership ownership(program);
  ir::Builder builder(workspace.context);
  return SubexpressionMerger(builder, ownership, tracing_functions(program), workspace)
      .rewrite(program);
}

}  // namespace raido::optimise
