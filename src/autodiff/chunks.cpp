#include "autodiff/chunks.h"

#include "ir/soacs.h"

namespace raido::autodiff {
namespace {

using ir::Op;

/// Emits the SOAC for `width` of its iterations from `start` on, with other initial arrays.
Operands emit_part(ir::Builder& builder, const Statement& histogram, Operand start, Operand width,
                   const Operands& initial, const AsLoop& as_loop) {
  ir::Soac part = ir::part_of(builder, *histogram.as<ir::Soac>(), start, width);
  part.outputs[0].initial = initial;
  const Operands results = builder.context.variables_like(histogram.results);
  return as_loop(*builder.context.statement(std::move(part), results, histogram));
}

/// Maps `element` over the positions of a histogram's bins, which come after `chosen`.
Operands map_bins(ir::Builder& builder, const ir::Output& output, const Operands& chosen,
                  const std::function<Operands(const Operands& position)>& element) {
  const auto dimension = static_cast<int>(chosen.size());
  if (dimension < output.depth) {
    return builder.map(output.initial[0]->size(dimension), [&](Operand index) {
      return map_bins(builder, output, ir::joined(chosen, Operands{index}), element);
    });
  }
  Operands values = element(chosen);
  for (std::size_t position = 0; position < values.size(); ++position) {
    values[position] =
        builder.alias(values[position], output.initial[position]->type.row(dimension));
  }
  return values;
}

Operands elements_at(ir::Builder& builder, Operands arrays, const Operands& position) {
  for (Operand& array : arrays) {
    array = builder.copy(builder.index(array, position));
  }
  return arrays;
}

Operands fill_and_fold(ir::Builder& builder, const Statement& histogram, Operand length,
                       const AsLoop& as_loop) {
  const ir::Soac& soac = *histogram.as<ir::Soac>();
  const ir::Output& output = soac.outputs[0];
  const Operand last = builder.minus(soac.width, builder.i64(1));
  const Operand chunks = builder.plus(builder.op(Op::Quot, {last, length}), builder.i64(1));
  const Operands parts = builder.map(chunks, [&](Operand chunk) {
    const Operand start = builder.times(chunk, length);
    const Operand width = builder.op(Op::Min, {length, builder.minus(soac.width, start)});
    const Operands empty =
        map_bins(builder, output, {}, [&](const Operands&) { return output.combiner.neutral; });
    return emit_part(builder, histogram, start, width, empty, as_loop);
  });
  return map_bins(builder, output, {}, [&](const Operands& position) {
    const auto fold = [&](Operand chunk, const Operands& totals) {
      const Operands part = elements_at(builder, parts, ir::joined(Operands{chunk}, position));
      Operands next = ir::apply(builder, output.combiner.lambda, ir::joined(totals, part));
      for (std::size_t each = 0; each < next.size(); ++each) {
        next[each] = builder.alias(next[each], totals[each]->type);
      }
      return next;
    };
    return builder.loop(chunks, elements_at(builder, output.initial, position), fold);
  });
}

}  // namespace

bool is_histogram(const ir::Soac& soac) {
  return soac.outputs.size() == 1 && soac.outputs[0].kind == ir::OutputKind::Accumulate &&
         !soac.outputs[0].combiner.empty() && !ir::is_stream(soac);
}

Operands emit_in_chunks(ir::Builder& builder, const Statement& histogram, const AsLoop& as_loop) {
  // A chunk is long enough that its tape stays in the cache, and that its bins cost no more than
  // its updates.
  constexpr std::int64_t least_length = 4096;
  const ir::Soac& soac = *histogram.as<ir::Soac>();
  const ir::Output& output = soac.outputs[0];
  const Operand bins =
      builder.product(OperandSpan(output.initial[0]->type.shape).first(output.depth));
  const Operand length = builder.op(Op::Max, {bins, builder.i64(least_length)});
  return builder.branch(
      builder.less(length, soac.width),
      [&] { return fill_and_fold(builder, histogram, length, as_loop); },
      [&] {
        return emit_part(builder, histogram, builder.i64(0), soac.width, output.initial, as_loop);
      });
}

}  // namespace raido::autodiff
