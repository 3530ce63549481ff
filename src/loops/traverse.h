#pragma once

// Ways to walk and change the loop IR. A body is a plain vector, so a pass changes it in place.

#include <unordered_map>
#include <unordered_set>

#include "loops/builder.h"
#include "loops/program.h"

namespace raido::loops {

using ExpressionSet = std::unordered_set<Expression>;
template <class T>
using ExpressionMap = std::unordered_map<Expression, T>;

/// The direct children of a statement. None is null.
struct Parts {
  std::vector<Expression*> uses;        ///< What it computes, and the places that it writes.
  std::vector<Expression*> assigns;     ///< The variables that it may assign.
  std::vector<Expression*> binds;       ///< New variables for the statements after it.
  std::vector<Expression*> parameters;  ///< New variables for its own bodies.
  std::vector<Body*> bodies;
  std::vector<Expression*> late_uses;  ///< What it computes from variables that its bodies bind.
};

/// The one description of each statement's children.
Parts parts_of(Statement& statement);
/// The caller must not change them.
Parts parts_of(const Statement& statement);

/// Calls `function` on each statement at any depth, outer ones first.
void for_each_statement(const Body& body, const std::function<void(const Statement&)>& function);
/// Whether a statement at any depth satisfies `test`.
bool contains(const Body& body, const std::function<bool(const Statement&)>& test);
/// The number of statements at any depth.
int size_of(const Body& body);
/// Whether it runs its body any number of times.
bool is_loop(const Statement& statement);
/// The variable that counts the iterations of a loop over gangs. Null for any other statement.
Expression gang_counter(const Statement& statement);
/// Whether it does anything besides giving values to variables, apart from what its bodies do.
bool has_effect(const Statement& statement);

/// Calls `function` on the expression, and on its operands at any depth.
void for_each_node(Expression expression, const std::function<void(Expression)>& function);
/// The same for all that the statement itself computes or assigns, without its bodies.
void for_each_node(const Statement& statement, const std::function<void(Expression)>& function);

/// The variables that are used or assigned but not bound, in order of first use.
Expressions free_variables(const Body& body);
Expressions free_variables(Expression expression);
/// The variables that a statement at any depth may assign.
ExpressionSet assigned_variables(const Body& body);

/// Gives a replacement for a node, or null to keep it.
using Replacement = std::function<Expression(Expression)>;
/// The expression with `replace` applied to each node, operands first. A node with new operands is
/// folded before it is offered.
Expression replace_nodes(Expression expression, const Replacement& replace);
/// The same for the statement's own `uses`, `assigns` and `late_uses`. The variables that it binds
/// stay, and so do its bodies.
void replace_nodes(Statement& statement, const Replacement& replace);
/// The same at any depth.
void replace_nodes(Body& body, const Replacement& replace);

/// A copy that binds new variables, and has `substitution` applied to its free ones. The new
/// variables are added to the substitution.
Body clone(const Body& body, ExpressionMap<Expression>& substitution);
/// The expression with the substitution's nodes replaced. What replaces a node is not searched.
Expression substitute(Expression expression, const ExpressionMap<Expression>& substitution);

/// Emits what replaces a statement and gives true, or gives false to keep it as it is.
using StatementRewrite = std::function<bool(Builder&, Statement&)>;
/// Offers the statements of each body to `rewrite` in order, each after those inside it. The
/// builder has the statement's location, and what it emits is not offered again. To delete a
/// statement, emit nothing and give true.
void rewrite_statements(Body& body, const StatementRewrite& rewrite);

}  // namespace raido::loops
