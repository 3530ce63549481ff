// Summing in strips; strips.h has an example. Each strip sums into zeroed arrays of its own, and an
// outer reduction adds those up.

#include "autodiff/strips.h"

#include <algorithm>

#include "autodiff/adjoints.h"
#include "ir/soacs.h"

namespace raido::autodiff {
namespace {

using ir::OutputKind;

// Three times the 16 lanes of the widest vectors: enough to pay for adding up each strip's sums.
constexpr std::int64_t strip_length = 48;

Operand add_elements(ir::Builder& builder, Operand first, Operand second) {
  if (!first->is_array()) {
    return builder.plus(first, second);
  }
  return builder.map(first->size(), [&](Operand index) {
    const Operands rows = ir::rows_of(builder, Operands{first, second}, index);
    return Operands{add_elements(builder, rows[0], rows[1])};
  })[0];
}

ir::Combiner array_addition(ir::Builder& builder, const ir::Type& type) {
  const Operands arrays = {builder.context.variable(type), builder.context.variable(type)};
  return {
      {arrays, builder.body([&] { return Operands{add_elements(builder, arrays[0], arrays[1])}; })},
      {builder.zeros(type)},
      true};
}

/// Emits the iterations of `whole` that make up the strip at `start`, with zeroed accumulators.
Operands emit_strip(ir::Builder& builder, const ir::Soac& whole, Operand start) {
  const Operand width =
      builder.op(ir::Op::Min, {builder.i64(strip_length), builder.minus(whole.width, start)});
  ir::Soac strip = ir::part_of(builder, whole, start, width);
  for (ir::Output& output : strip.outputs) {
    for (Operand& initial : output.initial) {
      initial = builder.zeros(initial->type);
    }
  }
  return builder.soac(std::move(strip));
}

}  // namespace

bool only_sums(ir::Builder& builder, const ir::Soac& soac) {
  return !ir::is_stream(soac) && std::ranges::all_of(soac.outputs, [&](const ir::Output& output) {
    return output.kind == OutputKind::Reduce ||
           (output.kind == OutputKind::Accumulate && output.count == 1 &&
            is_addition(builder, output.combiner.lambda));
  });
}

Operands sum_in_strips(ir::Builder& builder, const Statement& statement) {
  const ir::Soac& whole = *statement.as<ir::Soac>();
  const ir::Under under(builder, statement);
  const Operand length = builder.i64(strip_length);
  ir::Soac strips{
      builder.op(ir::Op::Quot, {builder.plus(whole.width, builder.i64(strip_length - 1)), length}),
      builder.context.variable({Scalar::I64}, Name("strip"))};
  for (const ir::Output& output : whole.outputs) {
    strips.outputs.push_back({OutputKind::Reduce, output.count,
                              output.kind == OutputKind::Reduce
                                  ? ir::clone(builder.context, output.combiner)
                                  : array_addition(builder, output.initial[0]->type)});
  }
  strips.body =
      builder.body([&] { return emit_strip(builder, whole, builder.times(strips.index, length)); });
  Operands results = builder.soac(std::move(strips));
  for (const ir::BoundOutput& output : ir::outputs_of(statement)) {
    if (output->kind == OutputKind::Accumulate) {
      Operand& total = results[output.results.data() - statement.results.data()];
      total = add_elements(builder, output->initial[0], total);
    }
  }
  return results;
}

}  // namespace raido::autodiff
