#include "ir/verify.h"

#include <fmt/format.h>

#include <algorithm>

#include "ir/ownership.h"
#include "ir/sharing.h"
#include "ir/text/print.h"
#include "ir/well_typed.h"

namespace raido::ir {
namespace {

bool is_size(Operand operand) {
  return !operand->is_array() && operand->element() == Scalar::I64;
}

std::string describe(const Fault& fault) {
  constexpr std::size_t longest_excerpt = 2000;
  std::string text = fault.variable != nullptr ? print(fault.variable) : "the code";
  text += " " + fault.complaint;
  if (fault.statement != nullptr) {
    text += " in\n" + print(*fault.statement).substr(0, longest_excerpt);
  } else if (fault.function != nullptr) {
    text += fmt::format(" in the function `{}`", fault.function->name.text());
  } else if (fault.entry != nullptr) {
    text += fmt::format(" in the entry point `{}`", fault.entry->name.text());
  }
  return text;
}

/// Whether the statement runs its bodies at most once, so that they may consume what is outside.
bool runs_once(const Statement& statement) {
  return statement.is<If>() || statement.is<GpuBody>();
}

/// Checks scopes and consumption, in a program that is known to be well typed.
class Verifier : Visitor {
 public:
  explicit Verifier(const Program& program) : functions_(program.function_table()) {}

  void verify_constants(const Body& constants) {
    analyse(constants);
    statements(constants);
    for (const Operand global : constants.results) {
      use(global);
      for (const Operand root : ownership_.roots(global)) {
        global_roots_.insert(root);
      }
    }
    scope_ = {constants.results.begin(), constants.results.end()};
  }

  void verify_function(const Function& function) {
    current_ = nullptr;
    function_ = &function;
    analyse(function.body);
    const std::size_t mark = bindings_.size();
    for (const Operand variable : joined(function.parameters, function.results)) {
      for (const Operand size : variable->type.shape) {
        use(size);
      }
      bind(variable);
    }
    body(function.body);
    for (std::size_t position = 0; position < function.parameters.size(); ++position) {
      const Operand parameter = function.parameters[position];
      require(function.consumes[position] || !ownership_.is_consumed(parameter),
              "is consumed by a function that only borrows it", parameter);
    }
    close_scope(mark);
  }

 private:
  void analyse(const Body& outermost) {
    ownership_.analyse(outermost);
    outermost_ = &outermost;
    sharing_.reset();
  }

  void require(bool condition, std::string_view complaint, Operand subject) const {
    if (!condition) {
      throw IllFormed({std::string(complaint), subject, current_, function_});
    }
  }

  void use(Operand operand) override {
    require(operand->is_constant() || scope_.contains(operand), "is not in scope", operand);
    for (const Operand root : ownership_.roots(operand)) {
      const auto dead = consumers_.find(root);
      if (dead == consumers_.end()) {
        continue;
      }
      for (const Statement* consumer : dead->second) {
        require(!may_consume(*consumer, operand), "is used after it was consumed", operand);
      }
    }
  }

  /// A root in common is only a suspicion, since arrays that change places have the same roots.
  bool may_consume(const Statement& statement, Operand array) {
    if (runs_once(statement)) {
      bool consumes = false;
      for_each_body(statement, [&](const Body& arm) {
        for (const Statement* each : arm.statements) {
          consumes = consumes || may_consume(*each, array);
        }
      });
      return consumes;
    }
    return std::ranges::any_of(ownership_.consumed_by(statement),
                               [&](Operand consumed) { return may_share(consumed, array); });
  }

  bool may_share(Operand first, Operand second) {
    if (!sharing_) {
      sharing_.emplace(*outermost_, ownership_);
    }
    return sharing_->may_share(first, second);
  }

  void bind(Operand variable) override {
    require(!variable->is_constant() && bound_.insert(variable).second, "is bound twice", variable);
    require(std::ranges::all_of(variable->type.shape, is_size), "has a size that is not an i64",
            variable);
    scope_.insert(variable);
    bindings_.push_back(variable);
  }

  /// Whether a variable in scope comes from within the statement that holds the current body.
  bool is_bound_by_owner(Operand variable) const {
    return position_of(variable, OperandSpan(bindings_).subspan(owner_marks_.back())) >= 0;
  }

  void close_scope(std::size_t mark) {
    for (; bindings_.size() > mark; bindings_.pop_back()) {
      scope_.erase(bindings_.back());
    }
  }

  void body(const Body& body) override {
    const Statement* owner = current_;
    const std::size_t mark = bindings_.size();
    const std::size_t death_mark = deaths_.size();
    statements(body);
    current_ = owner;
    for (const Operand result : body.results) {
      use(result);
    }
    close_scope(mark);
    // What a branch consumes lives on in the other branch, and dies with the `If`.
    for (; deaths_.size() > death_mark; deaths_.pop_back()) {
      const Operand root = deaths_.back();
      consumers_[root].pop_back();
      require(owner == nullptr || runs_once(*owner) || !scope_.contains(root) ||
                  is_bound_by_owner(root),
              "is consumed by a body that may run many times", root);
    }
  }

  void statements(const Body& body) {
    for (const Statement* statement : body.statements) {
      current_ = statement;
      if (const auto* prefix = statement->as<Prefix>()) {
        for (const Operand neutral : prefix->combiner.neutral) {
          require(!is_bound_by_owner(neutral), "starts a scan, but is bound inside it", neutral);
        }
      }
      const std::size_t mark = bindings_.size();
      owner_marks_.push_back(mark);
      visit_children(*statement, *this);
      owner_marks_.pop_back();
      close_scope(mark);
      for (const Operand result : statement->results) {
        require(result->definition == statement, "does not know its definition", result);
        scope_.insert(result);
        bindings_.push_back(result);
      }
      consume(*statement);
    }
  }

  void consume(const Statement& statement) {
    const Operands& consumed = ownership_.consumed_by(statement);
    for (const Operand array : consumed) {
      for (const Operand root : ownership_.roots(array)) {
        require(!global_roots_.contains(root), "is consumed, but may be a global", array);
        consumers_[root].push_back(&statement);
        deaths_.push_back(root);
      }
    }
    // What a branch consumes is the union of what its two sides do, and only one of them runs.
    if (!runs_once(statement)) {
      require_apart(consumed);
    }
    if (const auto* update = statement.as<Update>()) {
      use(update->value);
    } else if (const auto* call = statement.as<Call>()) {
      const std::vector<bool>& consumes = functions_.at(call->function)->consumes;
      for (std::size_t position = 0; position < consumes.size(); ++position) {
        if (!consumes[position]) {
          use(call->arguments[position]);
        }
      }
    } else if (!consumed.empty() && (statement.is<Soac>() || statement.is<Loop>())) {
      for_each_body(statement, [&](const Body& inner) { require_alive(inner); });
    }
  }

  void require_apart(OperandSpan arrays) {
    OperandMap<Operands> holders;
    for (const Operand array : arrays) {
      for (const Operand root : ownership_.roots(array)) {
        for (const Operand earlier : holders[root]) {
          require(!may_share(earlier, array), "is consumed twice by one statement", array);
        }
        holders[root].push_back(array);
      }
    }
  }

  void require_alive(const Body& body) {
    for (const Operand free : free_variables(body)) {
      if (scope_.contains(free)) {
        use(free);
      }
    }
  }

  FunctionTable functions_;
  Ownership ownership_{functions_};
  const Function* function_ = nullptr;
  const Statement* current_ = nullptr;
  OperandSet global_roots_;
  OperandSet bound_;
  OperandSet scope_;
  Operands bindings_;
  std::vector<std::size_t> owner_marks_;
  const Body* outermost_ = nullptr;
  std::optional<Sharing> sharing_;  ///< Of the outermost body, once it is needed.
  OperandMap<std::vector<const Statement*>> consumers_;  ///< Of each root, on the way to here.
  Operands deaths_;
};

}  // namespace

IllFormed::IllFormed(Fault found) : InternalError(describe(found)), fault(std::move(found)) {}

void verify(const Program& program) {
  check_types(program);
  Verifier verifier(program);
  verifier.verify_constants(program.constants);
  for (const Function& function : program.functions) {
    verifier.verify_function(function);
  }
}

}  // namespace raido::ir
