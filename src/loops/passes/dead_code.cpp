// The `remove-dead-code` pass, which passes.h describes. A live statement needs the statements that
// bind or assign the variables it names, and the statement that holds it. So a variable that only
// feeds itself goes too, however its loops are nested.

#include "loops/passes/passes.h"
#include "loops/traverse.h"

namespace raido::loops {
namespace {

class Liveness {
 public:
  explicit Liveness(const Function& function) {
    survey(function.body, nullptr);
    for (const Expression result : function.results) {
      need(result);
    }
    while (!pending_.empty()) {
      const Statement* statement = pending_.back();
      pending_.pop_back();
      if (statement != nullptr && live_.insert(statement).second) {
        pending_.push_back(holders_.at(statement));
        for_each_node(*statement, [&](Expression node) { need(node); });
      }
    }
  }

  void sweep(Body& body) const {
    Body kept;
    for (Statement& statement : body) {
      if (live_.contains(&statement)) {
        for (Body* inner : parts_of(statement).bodies) {
          sweep(*inner);
        }
        kept.push_back(std::move(statement));
      }
    }
    body = std::move(kept);
  }

 private:
  void survey(const Body& body, const Statement* holder) {
    for (const Statement& statement : body) {
      const Parts parts = parts_of(statement);
      holders_[&statement] = holder;
      for (const auto* variables : {&parts.binds, &parts.assigns}) {
        for (const Expression* variable : *variables) {
          writers_[*variable].push_back(&statement);
        }
      }
      if (has_effect(statement)) {
        pending_.push_back(&statement);
      }
      for (const Body* inner : parts.bodies) {
        survey(*inner, &statement);
      }
    }
  }

  void need(Expression node) {
    if (const auto writers = writers_.extract(node)) {
      pending_.insert(pending_.end(), writers.mapped().begin(), writers.mapped().end());
    }
  }

  std::unordered_map<const Statement*, const Statement*> holders_;
  ExpressionMap<std::vector<const Statement*>> writers_;  ///< Of the variables not yet needed.
  std::vector<const Statement*> pending_;
  std::unordered_set<const Statement*> live_;
};

}  // namespace

void remove_dead_code(Program& program) {
  ExpressionSet symbols;
  for (Function& function : program.functions) {
    Liveness(function).sweep(function.body);
    for_each_statement(function.body, [&](const Statement& statement) {
      for_each_node(statement, [&](Expression node) {
        if (node->form == Form::Symbol) {
          symbols.insert(node);
        }
      });
    });
  }
  std::erase_if(program.tables, [&](const Table& table) { return !symbols.contains(table.name); });
}

}  // namespace raido::loops
