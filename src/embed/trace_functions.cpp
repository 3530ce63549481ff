// Implements traced.h, and `detail::trace`.

#include "driver/cache.h"
#include "embed/binding.h"
#include "embed/gpu.h"
#include "embed/module.h"
#include "embed/traced.h"
#include "ir/ownership.h"
#include "ir/text/print.h"

namespace raido::embed {
namespace {

using detail::Slot;
using detail::Slots;

/// Declares a parameter for each slot, preceded by parameters for its sizes. Gives the leaves as
/// the user's code sees them, where those of one array share their sizes.
Operands declare_parameters(Tracer& tracer, const Slots& slots, ir::Function& function,
                            ir::EntryPoint& entry) {
  Operands leaves;
  for (const Slot& slot : slots) {
    ir::Type type{slot.element, Operands(slot.rank)};
    for (Operand& size : type.shape) {
      size = function.parameters.emplace_back(tracer.context.variable({Scalar::I64}, Name("n")));
    }
    const Operand leaf = function.parameters.emplace_back(tracer.context.variable(type));
    entry.parameters.push_back(
        {.type = {.rank = slot.rank, .leaves = {{type.element, slot.rank}}}});
    type.shape = slot.is_zipped ? leaves.back()->type.shape : type.shape;
    leaves.push_back(tracer.alias(leaf, type));
  }
  return leaves;
}

/// Declares the result as one abstract value with all the leaves, and gives the body's results.
Operands declare_results(ir::Context& context, const Operands& leaves, ir::Function& function,
                         ir::EntryPoint& entry) {
  entry.result.type = {ir::ExternalType::Kind::Abstract, "result"};
  for (const Operand leaf : leaves) {
    entry.result.type.leaves.push_back({leaf->element(), leaf->rank()});
  }
  return ir::declare_entry_results(context, leaves, function);
}

}  // namespace

ir::Program trace_program(Tracer& tracer, const Slots& parameters, Callback body) {
  ir::Function function{.name = Name("traced"), .location = tracer.provenance.location};
  ir::EntryPoint entry{.name = Name("main"), .function = function.name};
  function.body = tracer.body([&] {
    const Operands results =
        tracer.invoke(body, declare_parameters(tracer, parameters, function, entry));
    if (results.empty()) {
      tracer.refuse("A traced function must give a value.");
    }
    return declare_results(tracer.context, results, function, entry);
  });
  ir::Program program = std::move(tracer.support);
  program.functions.push_back(std::move(function));
  program.entry_points = {std::move(entry)};
  ir::export_globals(program);
  ir::infer_signatures(program);
  return program;
}

std::string key_of(const ir::Program& program) {
  std::string text = ir::print(program, /*with_locations=*/false);
  ir::for_each_statement(program, [&](const ir::Statement& statement) {
    if (statement.is<ir::Assert>()) {
      text += statement.location.describe() + '\n';
    }
  });
  return driver::fingerprint(text);
}

}  // namespace raido::embed

namespace raido::detail {

using namespace embed;

Binding trace(const Device& device, const Slots& parameters, Callback function, Location where) {
  auto traced = std::make_shared<driver::Compilation>();
  traced->context = std::make_unique<ir::Context>();
  Tracer tracer(*traced->context, gpu_of(device) != nullptr, where);
  traced->program = trace_program(tracer, parameters, function);
  Recipe recipe{key_of(traced->program), describe_entry_points(traced->program),
                [traced](const driver::PipelineOptions& options) {
                  return driver::compile(
                      std::move(traced->context),
                      [&](ir::Context&) { return std::move(traced->program); }, {}, options);
                }};
  return {find_module(device, std::move(recipe)),
          std::make_shared<const Callable>(
              Callable{.is_traced = true, .argument_slots = parameters.size()})};
}

}  // namespace raido::detail
