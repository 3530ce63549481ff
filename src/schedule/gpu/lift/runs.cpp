// Lifts sequential code, as a kernel with a thread for each row.

#include "ir/soacs.h"
#include "schedule/gpu/lift/lifter.h"

namespace raido::schedule::gpu::lift {
namespace {

/// Emits a loop that writes an array's elements to an accumulator, from `start` on.
Operand write_elements(ir::Builder& builder, Operand accumulator, Operand start, Operand array) {
  const auto write = [&](Operand place, const Operands& into) {
    const Operand element = builder.index(array, unflatten(builder, place, array->type.shape));
    return Operands{
        builder.emit(ir::Accumulate{into, {builder.plus(start, place)}, {element}}, into[0]->type)};
  };
  return ir::accumulate_over(builder, builder.product(array->type.shape),
                             {.initial = {accumulator}, .depth = 1}, write)[0];
}

/// Copies the statements into a kernel.
void emit_statements(Lifting& lifting, Visit& visit, const ir::Body& run, Loan& loan) {
  ir::Ownership ownership(lifting.survey.functions);
  ownership.analyse(run);
  const Operands inputs = ir::free_variables(run);
  for (const Operand input : inputs) {
    if (lifting.accumulators.is_version(input)) {
      visit.substitute(input, loan.version_for(input));
    } else {
      visit.get(input);
    }
  }
  for (const Operand input : inputs) {
    if (ownership.is_consumed(input) && !lifting.accumulators.is_version(input)) {
      visit.substitute(input, visit.builder.copy(visit.lookup(input)));
    }
  }
  visit.inline_body(run);
  for (const Statement* statement : run.statements) {
    for (const Operand result : statement->results) {
      if (lifting.accumulators.is_version(result)) {
        loan.version_for(result) = visit.lookup(result);
      }
    }
  }
}

}  // namespace

void lift_run(Lifting& lifting, Rows& rows, const Statements& statements, const Operands& kept) {
  ir::Builder& builder = rows.builder;
  const ir::Body run{statements};
  ir::Soac kernel{rows.count};
  std::vector<ir::Output> outputs(kept.size());
  Operands starts(kept.size());
  for (std::size_t position = 0; position < kept.size(); ++position) {
    const ir::Type& type = kept[position]->type;
    if (!is_small(type)) {
      const Segments segments = rows.segments(type.shape);
      starts[position] = segments.starts(builder);
      outputs[position] = scattering_into(builder, builder.blank({type.element, {segments.total}}));
    }
  }
  Loan loan(builder, lifting.accumulators, ir::free_variables(run), kernel);
  kernel.outputs.insert(kernel.outputs.end(), outputs.begin(), outputs.end());
  if (kernel.outputs.empty()) {
    return;
  }
  kernel.index = builder.context.variable({Scalar::I64}, Name("row"));
  kernel.body = builder.body([&] {
    Visit visit(rows, kernel.index);
    emit_statements(lifting, visit, run, loan);
    Operands results = loan.results();
    for (std::size_t position = 0; position < kept.size(); ++position) {
      const Operand value = visit.lookup(kept[position]);
      results.push_back(starts[position] == nullptr
                            ? value
                            : write_elements(builder, outputs[position].parameters[0],
                                             builder.index(starts[position], {visit.row}), value));
    }
    return results;
  });
  const ir::Body whole = builder.body([&] { return builder.soac(std::move(kernel)); });
  const Operands arrays = loan.end(with_levels(builder, *whole.statements.back(), 1));
  for (std::size_t position = 0; position < kept.size(); ++position) {
    rows.bind(kept[position], {arrays[position], starts[position], starts[position] != nullptr});
  }
}

}  // namespace raido::schedule::gpu::lift
