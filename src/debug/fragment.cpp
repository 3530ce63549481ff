// Makes a program of a fragment. The body becomes a function without parameters, and lambda lifting
// then gives it one for each variable that it uses from outside.

#include "debug/fragment.h"

#include <unordered_set>

#include "autodiff/autodiff.h"
#include "ir/traverse.h"
#include "lower/lower.h"
#include "support/temporarily.h"

namespace raido::debug {
namespace {

/// No function that lowering makes is called this, since it numbers them.
constexpr std::string_view fragment_name = "fragment";

/// The functions that the body may come to call, in their order.
std::vector<ir::Function> reached_from(const ir::Body& body,
                                       const std::vector<ir::Function>& functions) {
  std::unordered_map<Name, const ir::Body*> unreached;
  for (const ir::Function& function : functions) {
    unreached[function.name] = &function.body;
  }
  for (std::vector<const ir::Body*> pending = {&body}; !pending.empty();) {
    const ir::Body& next = *pending.back();
    pending.pop_back();
    ir::for_each_statement(next, [&](const ir::Statement& statement) {
      const auto* call = statement.as<ir::Call>();
      if (call != nullptr && unreached.contains(call->function)) {
        pending.push_back(unreached.extract(call->function).mapped());
      }
    });
  }
  std::vector<ir::Function> reached;
  for (const ir::Function& function : functions) {
    if (!unreached.contains(function.name)) {
      reached.push_back(function);
    }
  }
  return reached;
}

}  // namespace

Fragment::Fragment(ir::Context& context, const std::vector<ir::Function>& functions, ir::Body body,
                   interpret::Watcher* watcher, std::FILE* traces)
    : result_count_(body.results.size()) {
  const Name name(fragment_name);
  ir::Program program{.functions = reached_from(body, functions),
                      .entry_points = {{.function = name}}};
  ir::Function& function = program.functions.emplace_back(ir::Function{.name = name});
  body.results = ir::declare_entry_results(context, body.results, function);
  function.body = std::move(body);
  {
    const Temporarily same_slots(context.keeps_ids, true);
    lower::finish(program, context);
  }
  inputs_ = program.functions.back().parameters;

  // The optimiser needs variables that are the program's own, with ids in the order of binding.
  ir::Builder builder(context);
  program = ir::Rewriter(builder).rewrite(program);
  optimise::Workspace workspace{context};
  program_ = autodiff::differentiate(optimise::remove_dead_code(program, workspace), workspace);

  const ir::Function& finished = *program_.function_table().at(name);
  const ir::Operands free = ir::free_variables(finished.body);
  const ir::OperandSet needed(free.begin(), free.end());
  for (std::size_t position = 0; position < inputs_.size(); ++position) {
    if (!needed.contains(finished.parameters[position])) {
      inputs_[position] = nullptr;
    }
  }
  machine_ = interpret::make_machine(program_, watcher, traces);
}

Data Fragment::run(const std::function<interpret::Datum(ir::Operand)>& read) {
  Data arguments;
  for (const ir::Operand input : inputs_) {
    arguments.push_back(input != nullptr ? read(input) : interpret::Datum());
  }
  const Data results = machine_->call(Name(fragment_name), arguments);
  return {results.end() - static_cast<std::ptrdiff_t>(result_count_), results.end()};
}

std::string headline_of(const RunError& error) {
  const std::string_view text = error.what();
  return std::string(text.substr(0, text.rfind("\n\nBacktrace:")));
}

}  // namespace raido::debug
