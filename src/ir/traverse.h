#pragma once

#include <functional>
#include <unordered_map>
#include <unordered_set>

#include "ir/builder.h"

namespace raido::ir {

using OperandSet = std::unordered_set<Operand>;
template <class T>
using OperandMap = std::unordered_map<Operand, T>;

/// Receives the direct children of a statement, each variable's binding before its uses.
struct Visitor {
  virtual ~Visitor() = default;
  /// An operand, a certificate, or a size in the type of a variable that is bound here.
  virtual void use(Operand /*operand*/) {}
  /// A parameter, an index or a result.
  virtual void bind(Operand /*variable*/) {}
  /// By default, visits the body's statements and then uses its results.
  virtual void body(const Body& body);
};

void visit_children(const Statement& statement, Visitor& visitor);

/// Calls `function` on each body directly inside the statement.
void for_each_body(const Statement& statement, const std::function<void(const Body&)>& function);

/// Calls `function` on each statement at any depth, outer ones first.
void for_each_statement(const Body& body, const std::function<void(const Statement&)>& function);
void for_each_statement(const Program& program,
                        const std::function<void(const Statement&)>& function);

/// Whether a statement at any depth satisfies `test`.
bool contains(const Body& body, const std::function<bool(const Statement&)>& test);

/// The number of statements at any depth.
int size_of(const Body& body);

/// The variables used but not bound, in order of first use. The sizes in their types are not
/// included unless they are used too.
Operands free_variables(const Statement& statement);
Operands free_variables(const Body& body, OperandSpan parameters = {});

/// The statements of `body` that `roots` depend on, as a body with those results.
Body backward_slice(const Body& body, Operands roots);

/// Copies code through a builder, with new variables for all that it binds. A pass overrides
/// `rewrite(statement)` for its own cases and leaves the others to this class.
class Rewriter {
 public:
  explicit Rewriter(Builder& builder) : builder(builder), context(builder.context) {}
  virtual ~Rewriter() = default;

  Builder& builder;
  Context& context;

  void substitute(Operand old, Operand replacement) { substitution_[old] = replacement; }
  void substitute(OperandSpan old, OperandSpan replacements);
  /// What stands for an old operand: itself, unless it was substituted.
  virtual Operand lookup(Operand old);
  Operands lookup(OperandSpan old);
  Type lookup(const Type& old);
  Provenance lookup(const Provenance& old);
  /// Makes a new variable and substitutes it for the old one.
  virtual Operand rebind(Operand old);
  Operands rebind(OperandSpan old);

  /// Emits what stands for a statement, and substitutes its results. Unless called directly, runs
  /// under the statement's provenance.
  virtual void rewrite(const Statement& statement);
  /// A nested body of `owner`; null for one that belongs to no statement.
  virtual Body rewrite_body(const Body& body, const Statement* owner);
  Lambda rewrite(const Lambda& lambda);
  Combiner rewrite(const Combiner& combiner);
  virtual Function rewrite(const Function& function);
  Program rewrite(const Program& program);

  /// Rewrites the statements into the open body, and gives the results.
  Operands inline_body(const Body& body);
  Operands inline_lambda(const Lambda& lambda, OperandSpan arguments);
  /// A statement with rewritten children and new results, not yet emitted or substituted.
  const Statement* rebuild(const Statement& statement);

 private:
  OperandMap<Operand> substitution_;
};

/// Makes the results of the program's constants exactly those that its functions use.
void export_globals(Program& program);

/// Emits a copy of the lambda's body for these arguments.
Operands apply(Builder& builder, const Lambda& lambda, OperandSpan arguments);

/// A copy with new variables, since no variable may be bound twice.
Lambda clone(Context& context, const Lambda& lambda);
Combiner clone(Context& context, const Combiner& combiner);

/// The statement with each body directly inside it replaced, binding the same variables.
const Statement* with_bodies(Context& context, const Statement& statement,
                             const std::function<Body(const Body&)>& replace);

}  // namespace raido::ir
