// The `outline` pass, which passes.h describes.

#include <algorithm>

#include "loops/equivalence.h"
#include "loops/passes/passes.h"
#include "loops/traverse.h"

namespace raido::loops {
namespace {

/// The blocks that a kernel may write.
ExpressionSet written_blocks(const Body& kernel) {
  ExpressionSet written;
  const auto note = [&](Expression memory) {
    while (memory->form == Form::Element || memory->form == Form::Window ||
           memory->form == Form::Contents) {
      memory = memory->operands[0];
    }
    written.insert(memory);
  };
  for_each_statement(kernel, [&](const Statement& statement) {
    if (statement.is<Store>() || statement.is<Atomic>() || statement.is<CompareSwap>()) {
      note(*parts_of(statement).uses[0]);
    }
    for_each_node(statement, [&](Expression node) {
      if (node->intrinsic != nullptr && node->intrinsic->has_effect() && !node->operands.empty() &&
          !node->operands[0]->type.is_number()) {
        note(node->operands[0]);
      }
    });
  });
  return written;
}

bool calls(const Body& body, const Intrinsic& function) {
  return contains(body, [&](const Statement& statement) {
    bool found = false;
    for_each_node(statement, [&](Expression node) { found |= node->calls(function); });
    return found;
  });
}

class Outliner {
 public:
  explicit Outliner(Program& program) : program_(program) {}

  std::vector<Function> made;

  bool operator()(Builder& builder, Statement& statement) {
    if (auto* parallel = statement.as<Parallel>()) {
      outline_task(builder, *parallel);
    } else if (auto* launch = statement.as<Launch>()) {
      outline_kernel(builder, *launch);
    }
    return statement.is<Parallel>() || statement.is<Launch>();
  }

 private:
  /// Gives the name of the function, or of an earlier one that is the same.
  Expression add(Function function, std::string_view name) {
    Expression& symbol = index_.name_for(function);
    if (!symbol) {
      symbol = function.name = new_symbol({Sort::Function}, name);
      made.push_back(std::move(function));
    }
    return symbol;
  }

  /// Messages become arguments, so that a loop that inlining has repeated is compiled once.
  void outline_task(Builder& builder, Parallel& parallel) {
    Function task{.role = Function::Role::Task,
                  .parameters = {parallel.begin, parallel.end, parallel.chunk},
                  .location = builder.location};
    Expressions arguments = free_variables(parallel.body);
    std::erase_if(arguments,
                  [&](Expression each) { return std::ranges::count(task.parameters, each) != 0; });
    task.parameters.insert(task.parameters.end(), arguments.begin(), arguments.end());
    ExpressionMap<Expression> messages;
    replace_nodes(parallel.body, [&](Expression node) {
      if (node->form == Form::Text && !messages.contains(node)) {
        arguments.push_back(node);
        task.parameters.push_back(messages[node] = new_variable(node->type, "message"));
      }
      return node->form == Form::Text ? messages.at(node) : node;
    });
    task.body = std::move(parallel.body);
    builder.add(RunTask{add(std::move(task), "task"), arguments, parallel.split});
  }

  void outline_kernel(Builder& builder, Launch& launch) {
    const ExpressionSet written = written_blocks(launch.body);
    const Expressions arguments = free_variables(launch.body);
    const bool can_fail = calls(launch.body, intrinsics::claim_failure) ||
                          contains(launch.body, &Statement::is<Leave>);
    const bool is_numbered = calls(launch.body, intrinsics::launch_number);
    Function kernel{.role = Function::Role::Kernel,
                    .parameters = arguments,
                    .body = std::move(launch.body),
                    .location = builder.location,
                    .has_pool = !launch.grid.pool->is(0)};
    std::ranges::copy_if(arguments, std::back_inserter(kernel.inputs), [&](Expression each) {
      return each->type.sort == Sort::Block && !launch.updates_inputs && !written.contains(each);
    });
    std::erase_if(launch.restored, [&](Expression block) { return !written.contains(block); });
    builder.add(StartKernel{program_.launches.size(), launch.grid, arguments, launch.restored});
    program_.launches.push_back(
        {add(std::move(kernel), launch.purpose), builder.location, can_fail, is_numbered});
  }

  Program& program_;
  FunctionIndex index_;
};

}  // namespace

void outline(Program& program) {
  Outliner outliner(program);
  for (Function& function : program.functions) {
    rewrite_statements(function.body, std::ref(outliner));
  }
  std::ranges::move(outliner.made, std::back_inserter(program.functions));
}

}  // namespace raido::loops
