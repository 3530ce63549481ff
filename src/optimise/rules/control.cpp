// The simplifier's rules for branches and loops.

#include <algorithm>

#include "optimise/simplifier.h"

namespace raido::optimise {
namespace {

using ir::If;
using ir::Loop;

/// Keeps `operands[i]` for each `i` at which `known[i]` is null. In this file, `known` has an entry
/// for each result of a statement: its replacement, or null if the result stays.
Operands unknown_of(const Operands& operands, const Operands& known) {
  Operands kept;
  for (std::size_t position = 0; position < operands.size(); ++position) {
    if (known[position] == nullptr) {
      kept.push_back(operands[position]);
    }
  }
  return kept;
}

void substitute_known(Walk& walk, const Operands& variables, const Operands& known) {
  for (std::size_t position = 0; position < variables.size(); ++position) {
    if (known[position] != nullptr) {
      walk.substitute(variables[position], known[position]);
    }
  }
}

/// is the target a GPU?  =>  1 or 0
/// The standard library asks, where the two kinds of machine want different algorithms.
Operand decide_target(Simplifier& simplifier, const Statement& /*statement*/,
                      const ir::Tuning& operation) {
  return operation.source == ir::Tuning::Source::Gpu
             ? simplifier.i64(simplifier.is_for_gpu() ? 1 : 0)
             : nullptr;
}

/// if true then a else b  =>  a
Replacement decide_branch(Simplifier& simplifier, const Statement& /*statement*/,
                          const If& operation) {
  const Operand source = simplifier.through_alias(operation.condition);
  for (const bool truth : {true, false}) {
    if (simplifier.ranges.proves(source != nullptr ? source : operation.condition, truth)) {
      return Walk(simplifier).inline_body(truth ? operation.then_body : operation.else_body);
    }
  }
  return std::nullopt;
}

/// if c then (x, a) else (x, b)  =>  (x, if c then a else b)
/// Likewise, a result that chooses between two booleans from outside becomes a select.
Replacement hoist_branch_results(Simplifier& simplifier, const Statement& statement,
                                 const If& operation) {
  ir::OperandSet inner;
  for (const ir::Body* body : {&operation.then_body, &operation.else_body}) {
    for (const Statement* each : body->statements) {
      inner.insert(each->results.begin(), each->results.end());
    }
  }
  Operands known(statement.results.size());
  for (std::size_t position = 0; position < known.size(); ++position) {
    const Operand first = operation.then_body.results[position];
    const Operand second = operation.else_body.results[position];
    if (first == second && !simplifier.ownership.is_consumed(first)) {
      known[position] = first;
    } else if (first->element() == Scalar::Bool && !first->is_array() && !inner.contains(first) &&
               !inner.contains(second)) {
      known[position] = simplifier.select(operation.condition, first, second);
    }
  }
  if (std::ranges::count(known, nullptr) == std::ssize(known)) {
    return std::nullopt;
  }
  Walk walk(simplifier);
  substitute_known(walk, statement.results, known);
  const Operands kept = unknown_of(statement.results, known);
  if (!kept.empty()) {
    If rest = operation;
    rest.then_body.results = unknown_of(operation.then_body.results, known);
    rest.else_body.results = unknown_of(operation.else_body.results, known);
    walk.substitute(kept, simplifier.bind(std::move(rest), walk.rebind(kept)));
  }
  return walk.lookup(statement.results);
}

/// if c then x + 1 else y  =>  select(c, x + 1, y), when both sides are a few safe operations
Replacement branch_to_select(Simplifier& simplifier, const Statement& statement,
                             const If& operation) {
  constexpr std::size_t most_statements = 10;
  const auto is_cheap = [&](const Statement* each) {
    const auto* primitive = each->as<ir::Primitive>();
    return is_speculable(*each) && !is_expensive(*each) && !ir::is_division(primitive->op) &&
           primitive->op != ir::Op::Sqrt &&
           !(simplifier.context.watches_nans &&
             ir::may_make_nan(primitive->op, each->result()->element()));
  };
  const auto is_selectable = [](Operand result) {
    return !result->is_array() && result->element() != Scalar::Unit;
  };
  if (operation.then_body.statements.size() + operation.else_body.statements.size() >
          most_statements ||
      !std::ranges::all_of(statement.results, is_selectable) ||
      !std::ranges::all_of(operation.then_body.statements, is_cheap) ||
      !std::ranges::all_of(operation.else_body.statements, is_cheap)) {
    return std::nullopt;
  }
  const Operands first = Walk(simplifier).inline_body(operation.then_body);
  Operands results = Walk(simplifier).inline_body(operation.else_body);
  for (std::size_t position = 0; position < results.size(); ++position) {
    results[position] = simplifier.select(operation.condition, first[position], results[position]);
  }
  return results;
}

/// loop (x, y) = (a, b) ... do (x, f x y)  =>  (a, loop y = b ... do f a y)
/// State that each iteration passes on unchanged, or resets to its initial value, is a constant.
Replacement remove_invariant_state(Simplifier& simplifier, const Statement& statement,
                                   const Loop& operation) {
  Operands known(operation.parameters.size());
  for (std::size_t position = 0; position < known.size(); ++position) {
    const Operand next = operation.body.results[position];
    if ((next == operation.parameters[position] || next == operation.initial[position]) &&
        !simplifier.ownership.is_consumed(operation.initial[position]) &&
        !simplifier.ownership.is_consumed(operation.parameters[position])) {
      known[position] = operation.initial[position];
    }
  }
  if (std::ranges::count(known, nullptr) == std::ssize(known)) {
    return std::nullopt;
  }
  Walk walk(simplifier);
  substitute_known(walk, operation.parameters, known);
  substitute_known(walk, statement.results, known);
  Loop rest = operation;
  rest.parameters = unknown_of(operation.parameters, known);
  rest.initial = unknown_of(operation.initial, known);
  rest.body.results = unknown_of(operation.body.results, known);
  if (!rest.parameters.empty()) {
    const Statement* smaller = simplifier.context.statement(
        std::move(rest), unknown_of(statement.results, known), simplifier.provenance);
    simplifier.ownership.analyse_shallow(*smaller);
    walk.rewrite(*smaller);
  }
  return walk.lookup(statement.results);
}

/// loop x = a for i < 2 do f x i  =>  f (f a 0) 1,  loop x = a while false do ...  =>  a
/// Applies to a constant number of iterations, if they are few and short or the loop has
/// `#[unroll]`.
Replacement unroll_loop(Simplifier& simplifier, const Statement& statement, const Loop& operation) {
  constexpr std::int64_t most_iterations = 8;
  constexpr std::int64_t most_statements = 96;
  constexpr std::int64_t most_on_request = 200'000;
  if (operation.index == nullptr) {
    return operation.condition.results[0]->is(0) ? Replacement(operation.initial) : std::nullopt;
  }
  const Operand source = simplifier.through_alias(operation.bound);
  const Operand bound = source != nullptr ? source : operation.bound;
  if (!bound->is_constant() || std::abs(bound->constant.number()) > most_on_request) {
    return std::nullopt;
  }
  const std::int64_t trips = bound->constant.integer();
  const std::int64_t size = trips * ir::size_of(operation.body);
  const auto is_loop = [](const Statement& each) { return each.is<Loop>() || each.is<ir::Soac>(); };
  const bool is_short =
      trips <= most_iterations && size <= most_statements && !ir::contains(operation.body, is_loop);
  if (trips > 1 && !is_short &&
      !(statement.attributes.has(ir::Attributes::Unroll) && size <= most_on_request)) {
    return std::nullopt;
  }
  Operands state = operation.initial;
  for (std::int64_t trip = 0; trip < trips; ++trip) {
    Walk walk(simplifier);
    walk.substitute(operation.index, simplifier.context.constant(bound->element(), trip));
    walk.substitute(operation.parameters, state);
    state = walk.inline_body(operation.body);
  }
  return state;
}

/// Whether the loop's array at `position` is short and is rebuilt whole by each iteration.
bool is_small_state(const Loop& loop, std::size_t position) {
  constexpr std::size_t longest = 16;
  const auto* literal = ir::defined_by<ir::ArrayLiteral>(loop.body.results[position]);
  const Operand parameter = loop.parameters[position];
  return literal != nullptr && parameter->rank() == 1 && literal->rows.size() <= longest &&
         parameter->size()->is(std::ssize(literal->rows)) && !literal->rows.empty();
}

/// loop v = a ... do [f v, g v]  =>  loop (x, y) = (a[0], a[1]) ... do (f [x, y], g [x, y])
/// The index rules then read through the literals, so that the state needs no memory.
Replacement scalarise_state(Simplifier& simplifier, const Statement& /*statement*/,
                            const Loop& operation) {
  std::size_t position = 0;
  while (position < operation.parameters.size() && !is_small_state(operation, position)) {
    ++position;
  }
  if (position == operation.parameters.size()) {
    return std::nullopt;
  }
  const Operand array = operation.parameters[position];
  const std::int64_t length = array->size()->constant.integer();
  Operands removed(operation.parameters.size());
  removed[position] = array;
  Loop loop{unknown_of(operation.parameters, removed), unknown_of(operation.initial, removed),
            operation.index, operation.bound};
  Operands elements;
  for (std::int64_t index = 0; index < length; ++index) {
    loop.initial.push_back(simplifier.index(operation.initial[position], {simplifier.i64(index)}));
    elements.push_back(simplifier.context.variable(array->type.row(), array->hint));
  }
  ir::append(loop.parameters, elements);

  // The new loop is built without rules, and simplified afterwards as a whole.
  ir::Builder plain(simplifier.context);
  const auto with_array = [&](const ir::Body& body) {
    return plain.body([&] {
      ir::Rewriter rewriter(plain);
      rewriter.substitute(array, plain.emit(ir::ArrayLiteral{elements}, array->type));
      Operands results = rewriter.inline_body(body);
      if (&body == &operation.body) {
        const Operand next = results[position];
        results = unknown_of(results, removed);
        for (std::int64_t index = 0; index < length; ++index) {
          results.push_back(plain.index(next, {simplifier.i64(index)}));
        }
      }
      return results;
    });
  };
  if (operation.index == nullptr) {
    loop.condition = with_array(operation.condition);
  }
  loop.body = with_array(operation.body);
  const Operands variables = simplifier.context.variables_like(loop.parameters);
  const ir::Body replacement{
      {simplifier.context.statement(std::move(loop), variables, simplifier.provenance)}, variables};
  simplifier.ownership.analyse(replacement);
  Operands results = Walk(simplifier).inline_body(replacement);
  const Operand rebuilt =
      simplifier.emit(ir::ArrayLiteral{{results.end() - length, results.end()}}, array->type);
  results.resize(operation.parameters.size() - 1);
  results.insert(results.begin() + static_cast<std::ptrdiff_t>(position), rebuilt);
  return results;
}

}  // namespace

std::vector<Rule> control_rules() {
  return {rule<decide_branch>("decide-branch", RuleBook::Planned),
          rule<decide_target>("decide-target"),
          rule<branch_to_select>("branch-to-select"),
          rule<hoist_branch_results>("hoist-branch-results"),
          rule<remove_invariant_state>("remove-invariant-state"),
          rule<unroll_loop>("unroll-loop", RuleBook::Full),
          rule<scalarise_state>("scalarise-state", RuleBook::Full)};
}

}  // namespace raido::optimise
