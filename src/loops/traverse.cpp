#include "loops/traverse.h"

#include <algorithm>

namespace raido::loops {
namespace {

struct FreeVariableFinder {
  ExpressionSet seen;
  Expressions free;

  void use(Expression expression) {
    if (expression->is_variable() && seen.insert(expression).second) {
      free.push_back(expression);
    }
    for (const Expression operand : expression->operands) {
      use(operand);
    }
  }

  void use(const std::vector<Expression*>& expressions) {
    for (const Expression* each : expressions) {
      use(*each);
    }
  }

  void bind(const std::vector<Expression*>& variables) {
    for (const Expression* each : variables) {
      seen.insert(*each);
    }
  }

  void search(const Body& body) {
    for (const Statement& statement : body) {
      const Parts parts = parts_of(statement);
      use(parts.uses);
      use(parts.assigns);
      bind(parts.parameters);
      for (const Body* inner : parts.bodies) {
        search(*inner);
      }
      use(parts.late_uses);
      bind(parts.binds);
    }
  }
};

void rename_variables(Body& body, ExpressionMap<Expression>& substitution) {
  const auto rename = [&](const std::vector<Expression*>& variables) {
    for (Expression* variable : variables) {
      const Expression old = *variable;
      *variable = substitution[old] = new_variable(old->type, old->text, old->is_mutable);
    }
  };
  const auto replace = [&](const std::vector<Expression*>& expressions) {
    for (Expression* each : expressions) {
      *each = substitute(*each, substitution);
    }
  };
  for (Statement& statement : body) {
    const Parts parts = parts_of(statement);
    replace(parts.uses);
    replace(parts.assigns);
    rename(parts.parameters);
    for (Body* inner : parts.bodies) {
      rename_variables(*inner, substitution);
    }
    replace(parts.late_uses);
    rename(parts.binds);
  }
}

}  // namespace

void for_each_statement(const Body& body, const std::function<void(const Statement&)>& function) {
  for (const Statement& statement : body) {
    function(statement);
    if (!statement.is<Bind>()) {
      for (const Body* inner : parts_of(statement).bodies) {
        for_each_statement(*inner, function);
      }
    }
  }
}

bool contains(const Body& body, const std::function<bool(const Statement&)>& test) {
  return std::ranges::any_of(body, [&](const Statement& statement) {
    return test(statement) ||
           std::ranges::any_of(parts_of(statement).bodies,
                               [&](const Body* inner) { return contains(*inner, test); });
  });
}

int size_of(const Body& body) {
  int size = 0;
  for_each_statement(body, [&](const Statement&) { ++size; });
  return size;
}

bool is_loop(const Statement& statement) {
  return statement.is<For>() || statement.is<While>() || statement.is<Independent>();
}

Expression gang_counter(const Statement& statement) {
  const auto* loop = statement.as<While>();
  const auto* last =
      loop != nullptr && !loop->body.empty() ? loop->body.back().as<Assign>() : nullptr;
  const bool counts = last != nullptr && loop->condition->operands.size() == 2 &&
                      loop->condition->operands[0] == last->variable;
  return counts ? last->variable : Expression();
}

bool has_effect(const Statement& statement) {
  const bool is_plain = statement.is<Bind>() || statement.is<Array>() || statement.is<Assign>() ||
                        statement.is<If>() || statement.is<For>() || statement.is<While>() ||
                        statement.is<Attempt>() || statement.is<InTurn>();
  bool found = !is_plain;
  if (is_plain) {
    for_each_node(statement, [&](Expression node) {
      found |= node->intrinsic != nullptr && node->intrinsic->has_effect();
    });
  }
  return found;
}

void for_each_node(Expression expression, const std::function<void(Expression)>& function) {
  function(expression);
  for (const Expression operand : expression->operands) {
    for_each_node(operand, function);
  }
}

void for_each_node(const Statement& statement, const std::function<void(Expression)>& function) {
  const Parts parts = parts_of(statement);
  for (const auto* expressions : {&parts.uses, &parts.assigns, &parts.late_uses}) {
    for (const Expression* each : *expressions) {
      for_each_node(*each, function);
    }
  }
}

Expressions free_variables(const Body& body) {
  FreeVariableFinder finder;
  finder.search(body);
  return std::move(finder.free);
}

Expressions free_variables(Expression expression) {
  FreeVariableFinder finder;
  finder.use(expression);
  return std::move(finder.free);
}

ExpressionSet assigned_variables(const Body& body) {
  ExpressionSet assigned;
  for_each_statement(body, [&](const Statement& statement) {
    for (const Expression* variable : parts_of(statement).assigns) {
      assigned.insert(*variable);
    }
  });
  return assigned;
}

Expression replace_nodes(Expression expression, const Replacement& replace) {
  Expressions operands = expression->operands;
  for (Expression& operand : operands) {
    operand = replace_nodes(operand, replace);
  }
  const Expression rebuilt = with_operands(expression, std::move(operands));
  const Expression replacement = replace(rebuilt);
  return replacement ? replacement : rebuilt;
}

void replace_nodes(Statement& statement, const Replacement& replace) {
  const Parts parts = parts_of(statement);
  for (const auto* expressions : {&parts.uses, &parts.assigns, &parts.late_uses}) {
    for (Expression* each : *expressions) {
      *each = replace_nodes(*each, replace);
    }
  }
}

void replace_nodes(Body& body, const Replacement& replace) {
  for (Statement& statement : body) {
    replace_nodes(statement, replace);
    for (Body* inner : parts_of(statement).bodies) {
      replace_nodes(*inner, replace);
    }
  }
}

Body clone(const Body& body, ExpressionMap<Expression>& substitution) {
  Body copy = body;
  rename_variables(copy, substitution);
  return copy;
}

Expression substitute(Expression expression, const ExpressionMap<Expression>& substitution) {
  if (const auto found = substitution.find(expression); found != substitution.end()) {
    return found->second;
  }
  Expressions operands = expression->operands;
  for (Expression& operand : operands) {
    operand = substitute(operand, substitution);
  }
  return with_operands(expression, std::move(operands));
}

void rewrite_statements(Body& body, const StatementRewrite& rewrite) {
  Builder builder;
  body = builder.body([&] {
    for (Statement& statement : body) {
      for (Body* inner : parts_of(statement).bodies) {
        rewrite_statements(*inner, rewrite);
      }
      builder.location = statement.location;
      if (!rewrite(builder, statement)) {
        builder.add(std::move(statement.operation));
      }
    }
  });
}

}  // namespace raido::loops
