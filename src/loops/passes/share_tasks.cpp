// The `share-tasks` pass, which passes.h describes. It makes a *pattern* of each task, with a
// parameter in place of each constant that could as well be a variable, and compares the patterns.

#include <algorithm>

#include "loops/equivalence.h"
#include "loops/passes/passes.h"
#include "loops/traverse.h"

namespace raido::loops {
namespace {

/// Sharing may cost a little speed, so it has to save a good deal of compiling.
constexpr std::size_t least_sharers = 4;

/// Whether the C compiler gains little from knowing an operand of the node. It does gain for
/// indices, divisions and shifts.
bool takes_any_value(Expression node) {
  constexpr std::array operations = {Op::Add, Op::Sub, Op::Mul, Op::Min, Op::Max, Op::And,   Op::Or,
                                     Op::Xor, Op::Eq,  Op::Ne,  Op::Lt,  Op::Le,  Op::Select};
  return node->form == Form::Primitive && !node->is_exact &&
         std::ranges::count(operations, node->op) != 0;
}

class Pattern {
 public:
  explicit Pattern(const Function& task) : function(task) {
    replace_nodes(function.body, [&](Expression node) {
      if (!takes_any_value(node)) {
        return node;
      }
      Expressions operands = node->operands;
      std::ranges::for_each(operands, [&](Expression& each) { generalise(each); });
      return with_operands(node, std::move(operands));
    });
    generalise_values(function.body);
  }

  Function function;
  Expressions constants;  ///< What the last parameters stand for.

 private:
  void generalise(Expression& operand) {
    const Expression number = operand->form == Form::Broadcast ? operand->operands[0] : operand;
    if (number->is_constant() && number->element() != Scalar::Bool) {
      constants.push_back(number);
      const Expression parameter =
          function.parameters.emplace_back(new_variable(number->type, "constant"));
      operand = operand == number ? parameter : broadcast(parameter);
    }
  }

  void generalise_values(Body& body) {
    for (Statement& statement : body) {
      if (auto* run = statement.as<RunTask>()) {
        std::ranges::for_each(run->arguments, [&](Expression& each) { generalise(each); });
      } else if (auto* store = statement.as<Store>()) {
        generalise(store->value);
      } else if (auto* bind = statement.as<Bind>(); bind != nullptr && bind->value) {
        generalise(bind->value);
      }
      for (Body* inner : parts_of(statement).bodies) {
        generalise_values(*inner);
      }
    }
  }
};

/// How a task that has gone is run instead.
struct Redirection {
  Expression task;
  Expressions more_arguments;
};

/// One task that does the work of all these, with parameters only for the constants that differ.
Function merged(const std::vector<Pattern>& group, ExpressionMap<Redirection>& redirections) {
  const Pattern& first = group[0];
  Function shared = first.function;
  const std::size_t own = shared.parameters.size() - first.constants.size();
  shared.parameters.resize(own);
  for (const Pattern& each : group) {
    redirections[each.function.name].task = shared.name;
  }
  ExpressionMap<Expression> agreed;
  for (std::size_t position = 0; position < first.constants.size(); ++position) {
    const Expression parameter = first.function.parameters[own + position];
    if (std::ranges::all_of(group, [&](const Pattern& each) {
          return each.constants[position] == first.constants[position];
        })) {
      agreed[parameter] = first.constants[position];
      continue;
    }
    shared.parameters.push_back(parameter);
    for (const Pattern& each : group) {
      redirections[each.function.name].more_arguments.push_back(each.constants[position]);
    }
  }
  shared.body = clone(shared.body, agreed);
  return shared;
}

void redirect(Body& body, const ExpressionMap<Redirection>& redirections) {
  for (Statement& statement : body) {
    if (auto* run = statement.as<RunTask>(); run != nullptr && redirections.contains(run->task)) {
      const Redirection& way = redirections.at(run->task);
      run->task = way.task;
      std::ranges::copy(way.more_arguments, std::back_inserter(run->arguments));
    }
    for (Body* inner : parts_of(statement).bodies) {
      redirect(*inner, redirections);
    }
  }
}

/// The tasks' patterns, by the name of the first task that has each.
ExpressionMap<std::vector<Pattern>> group_tasks(const Program& program) {
  // Most tasks are alone at their size, and need no pattern.
  std::unordered_map<int, std::size_t> counts;
  for (const Function& function : program.functions) {
    counts[size_of(function.body)] += function.role == Function::Role::Task ? 1 : 0;
  }
  FunctionIndex index;
  ExpressionMap<std::vector<Pattern>> groups;
  for (const Function& function : program.functions) {
    if (function.role == Function::Role::Task && counts[size_of(function.body)] >= least_sharers) {
      Pattern pattern(function);
      Expression& first = index.name_for(pattern.function);
      first = first ? first : function.name;
      groups[first].push_back(std::move(pattern));
    }
  }
  return groups;
}

/// Says whether any tasks were merged.
bool share_once(Program& program) {
  ExpressionMap<std::vector<Pattern>> groups = group_tasks(program);
  ExpressionMap<Redirection> redirections;
  for (Function& function : program.functions) {
    if (const std::vector<Pattern>& group = groups[function.name]; group.size() >= least_sharers) {
      function = merged(group, redirections);
    }
  }
  std::erase_if(program.functions, [&](const Function& each) {
    return redirections.contains(each.name) && redirections.at(each.name).task != each.name;
  });
  for (Function& function : program.functions) {
    redirect(function.body, redirections);
  }
  return !redirections.empty();
}

}  // namespace

void share_tasks(Program& program) {
  // Tasks that run others can be alike only once those have been merged.
  while (share_once(program)) {
  }
}

}  // namespace raido::loops
