#include "ir/traverse.h"

#include <algorithm>

#include "ir/children.h"

namespace raido::ir {
namespace {

struct VisitingWalker {
  Visitor& visitor;

  void use(Operand operand) { visitor.use(operand); }
  void body(const Body& body) { visitor.body(body); }
  void bind(Operand variable) {
    for (const Operand size : variable->type.shape) {
      visitor.use(size);
    }
    visitor.bind(variable);
  }
};

struct RewritingWalker {
  Rewriter& rewriter;
  const Statement& owner;
  std::vector<const Body*> old_bodies;  ///< In the statement itself, so a pass can tell them apart.
  std::size_t next = 0;

  void use(Operand& operand) { operand = rewriter.lookup(operand); }
  void bind(Operand& variable) { variable = rewriter.rebind(variable); }
  void body(Body& body) { body = rewriter.rewrite_body(*old_bodies[next++], &owner); }
};

struct BodyWalker {
  const std::function<Body(const Body&)>& replace;

  void use(Operand /*operand*/) {}
  void bind(Operand /*variable*/) {}
  void body(Body& body) { body = replace(body); }
};

bool has_code_inside(const Statement& statement) {
  return statement.is<If>() || statement.is<Loop>() || statement.is<Soac>();
}

struct FreeVariables : Visitor {
  OperandSet seen;
  Operands free;

  void bind(Operand variable) override { seen.insert(variable); }
  void use(Operand operand) override {
    if (!operand->is_constant() && seen.insert(operand).second) {
      free.push_back(operand);
    }
  }

  void body(const Body& body) override {
    for (const Statement* statement : body.statements) {
      if (has_code_inside(*statement)) {
        std::ranges::for_each(free_variables(*statement), [&](Operand each) { use(each); });
        seen.insert(statement->results.begin(), statement->results.end());
      } else {
        visit_children(*statement, *this);
      }
    }
    std::ranges::for_each(body.results, [&](Operand each) { use(each); });
  }
};

bool has_bodies(const Statement& statement) {
  return statement.kind >= Kind::Accumulate && statement.kind != Kind::Call;
}

}  // namespace

void Visitor::body(const Body& body) {
  for (const Statement* statement : body.statements) {
    visit_children(*statement, *this);
  }
  for (const Operand result : body.results) {
    use(result);
  }
}

void visit_children(const Statement& statement, Visitor& visitor) {
  VisitingWalker walker{visitor};
  Children children{walker};
  children.uses(statement.certificates);
  visit(statement, [&](const auto& operation) { children.walk(operation); });
  children.binds(statement.results);
}

void for_each_body(const Statement& statement, const std::function<void(const Body&)>& function) {
  struct Bodies : Visitor {
    const std::function<void(const Body&)>* function = nullptr;
    void body(const Body& body) override { (*function)(body); }
  } bodies;
  bodies.function = &function;
  if (has_bodies(statement)) {
    visit_children(statement, bodies);
  }
}

void for_each_statement(const Body& body, const std::function<void(const Statement&)>& function) {
  for (const Statement* statement : body.statements) {
    function(*statement);
    for_each_body(*statement, [&](const Body& inner) { for_each_statement(inner, function); });
  }
}

void for_each_statement(const Program& program,
                        const std::function<void(const Statement&)>& function) {
  for_each_statement(program.constants, function);
  for (const Function& each : program.functions) {
    for_each_statement(each.body, function);
  }
}

bool contains(const Body& body, const std::function<bool(const Statement&)>& test) {
  return std::any_of(body.statements.begin(), body.statements.end(), [&](const Statement* each) {
    bool found = test(*each);
    for_each_body(*each, [&](const Body& inner) { found = found || contains(inner, test); });
    return found;
  });
}

int size_of(const Body& body) {
  int size = 0;
  for_each_statement(body, [&](const Statement&) { ++size; });
  return size;
}

Operands free_variables(const Statement& statement) {
  if (statement.known_free) {
    return *statement.known_free;
  }
  FreeVariables visitor;
  visit_children(statement, visitor);
  if (has_code_inside(statement)) {
    statement.known_free = visitor.free;
  }
  return std::move(visitor.free);
}

Operands free_variables(const Body& body, OperandSpan parameters) {
  FreeVariables visitor;
  VisitingWalker walker{visitor};
  Children{walker}.binds(parameters);
  visitor.body(body);
  return std::move(visitor.free);
}

Body backward_slice(const Body& body, Operands roots) {
  struct Needed : Visitor {
    OperandSet operands;
    void use(Operand operand) override { operands.insert(operand); }
  } needed;
  needed.operands.insert(roots.begin(), roots.end());
  Body slice{{}, std::move(roots)};
  for (auto each = body.statements.rbegin(); each != body.statements.rend(); ++each) {
    const Operands& results = (*each)->results;
    if (std::any_of(results.begin(), results.end(),
                    [&](Operand result) { return needed.operands.contains(result); })) {
      visit_children(**each, needed);
      slice.statements.push_back(*each);
    }
  }
  std::reverse(slice.statements.begin(), slice.statements.end());
  return slice;
}

void Rewriter::substitute(OperandSpan old, OperandSpan replacements) {
  for (std::size_t position = 0; position < old.size(); ++position) {
    substitute(old[position], replacements[position]);
  }
}

Operand Rewriter::lookup(Operand old) {
  const auto found = old->is_constant() ? substitution_.end() : substitution_.find(old);
  return found != substitution_.end() ? found->second : old;
}

Operands Rewriter::lookup(OperandSpan old) {
  Operands operands;
  operands.reserve(old.size());
  for (const Operand operand : old) {
    operands.push_back(lookup(operand));
  }
  return operands;
}

Type Rewriter::lookup(const Type& old) {
  return {old.element, lookup(old.shape)};
}

Provenance Rewriter::lookup(const Provenance& old) {
  Provenance provenance{{}, old.attributes, old.location};
  for (const Operand certificate : lookup(old.certificates)) {
    if (!certificate->is_constant() && position_of(certificate, provenance.certificates) < 0) {
      provenance.certificates.push_back(certificate);
    }
  }
  return provenance;
}

Operand Rewriter::rebind(Operand old) {
  const Operand variable = context.successor(old, lookup(old->type));
  substitute(old, variable);
  return variable;
}

Operands Rewriter::rebind(OperandSpan old) {
  Operands variables;
  variables.reserve(old.size());
  for (const Operand variable : old) {
    variables.push_back(rebind(variable));
  }
  return variables;
}

const Statement* Rewriter::rebuild(const Statement& statement) {
  RewritingWalker walker{*this, statement};
  for_each_body(statement, [&](const Body& body) { walker.old_bodies.push_back(&body); });
  return visit(statement, [&](auto operation) {
    Children{walker}.walk(operation);
    return context.statement(std::move(operation), rebind(statement.results), builder.provenance);
  });
}

void Rewriter::rewrite(const Statement& statement) {
  substitute(statement.results, builder.add(rebuild(statement)));
}

Body Rewriter::rewrite_body(const Body& body, const Statement* /*owner*/) {
  return builder.body([&] { return inline_body(body); });
}

Lambda Rewriter::rewrite(const Lambda& lambda) {
  Operands parameters = rebind(lambda.parameters);
  return {std::move(parameters), rewrite_body(lambda.body, nullptr)};
}

Combiner Rewriter::rewrite(const Combiner& combiner) {
  return {rewrite(combiner.lambda), lookup(combiner.neutral), combiner.commutative};
}

Function Rewriter::rewrite(const Function& function) {
  Function copy = function;
  copy.parameters = rebind(function.parameters);
  copy.results = rebind(function.results);
  copy.body = rewrite_body(function.body, nullptr);
  return copy;
}

Program Rewriter::rewrite(const Program& program) {
  Program copy{rewrite_body(program.constants, nullptr), {}, program.entry_points};
  for (const Function& function : program.functions) {
    copy.functions.push_back(rewrite(function));
  }
  export_globals(copy);
  return copy;
}

Operands Rewriter::inline_body(const Body& body) {
  const Operands enclosing = builder.provenance.certificates;
  for (const Statement* statement : body.statements) {
    const Under own(builder, lookup(*statement));
    const Under inherited(builder, enclosing);
    rewrite(*statement);
  }
  return lookup(body.results);
}

Operands Rewriter::inline_lambda(const Lambda& lambda, OperandSpan arguments) {
  substitute(lambda.parameters, arguments);
  return inline_body(lambda.body);
}

void export_globals(Program& program) {
  struct Used : Visitor {
    OperandSet operands;
    void use(Operand operand) override {
      operands.insert(operand);
      operands.insert(operand->type.shape.begin(), operand->type.shape.end());
    }
  } used;
  VisitingWalker walker{used};
  for (const Function& function : program.functions) {
    Children{walker}.binds(function.parameters);
    Children{walker}.binds(function.results);
    used.body(function.body);
  }
  program.constants.results.clear();
  for (const Statement* statement : program.constants.statements) {
    for (const Operand result : statement->results) {
      if (used.operands.contains(result)) {
        program.constants.results.push_back(result);
      }
    }
  }
}

Operands apply(Builder& builder, const Lambda& lambda, OperandSpan arguments) {
  return Rewriter(builder).inline_lambda(lambda, arguments);
}

Lambda clone(Context& context, const Lambda& lambda) {
  Builder builder(context);
  return Rewriter(builder).rewrite(lambda);
}

Combiner clone(Context& context, const Combiner& combiner) {
  return {clone(context, combiner.lambda), combiner.neutral, combiner.commutative};
}

const Statement* with_bodies(Context& context, const Statement& statement,
                             const std::function<Body(const Body&)>& replace) {
  if (!has_bodies(statement)) {
    return &statement;
  }
  BodyWalker walker{replace};
  return visit(statement, [&](auto operation) {
    Children{walker}.walk(operation);
    return context.statement(std::move(operation), statement.results, statement);
  });
}

}  // namespace raido::ir
