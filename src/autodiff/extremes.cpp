#include "autodiff/extremes.h"

#include "autodiff/sweep.h"
#include "ir/soacs.h"

namespace raido::autodiff {
namespace {

using ir::Op;

/// The histogram's one write, if it takes the least or greatest of numbers; otherwise null.
const ir::Accumulate* sole_write(const ir::Soac& soac) {
  if (soac.outputs.size() != 1 || soac.outputs[0].kind != ir::OutputKind::Accumulate) {
    return nullptr;
  }
  const auto* write = ir::defined_by<ir::Accumulate>(soac.body.results[0]);
  if (write == nullptr || write->arrays != soac.outputs[0].parameters) {
    return nullptr;
  }
  const std::vector<Op> operations = ir::componentwise_operations(write->combine);
  return operations == std::vector{Op::Min} || operations == std::vector{Op::Max} ? write : nullptr;
}

/// What is written where, for one iteration: the indices and then the value.
using Update = std::function<Operands(Operand index)>;

Operand emit_histogram(ir::Builder& builder, Operand width, Operand bins,
                       const ir::Combiner& combiner, const Update& update) {
  const ir::Output output{.combiner = combiner, .initial = {bins}, .depth = bins->rank()};
  return ir::accumulate_over(builder, width, output, [&](Operand index, const Operands& arrays) {
    const Operands given = update(index);
    const ir::Lambda combine =
        combiner.empty() ? ir::Lambda() : ir::clone(builder.context, combiner.lambda);
    return Operands{builder.emit(
        ir::Accumulate{arrays, {given.begin(), given.end() - 1}, {given.back()}, combine},
        bins->type)};
  })[0];
}

/// The element at an update's indices, or 0 if there is none.
Operand bin_of(ir::Builder& builder, Operand bins, const Operands& update) {
  return read_if_in_range(builder, {bins}, {update.begin(), update.end() - 1}, false)[0];
}

/// For each bin, the first update that has its final value. It is `width` if the bin had that
/// already.
Operand find_winners(ir::Builder& builder, const ir::Soac& soac, const Operands& updates) {
  const ir::Output& output = soac.outputs[0];
  const Operand initial = output.initial[0];
  const Operand extremes = emit_histogram(
      builder, soac.width, builder.copy(initial), ir::clone(builder.context, output.combiner),
      [&](Operand index) { return ir::rows_of(builder, updates, index); });
  Operand none = soac.width;
  for (int dimension = initial->rank(); dimension-- > 0;) {
    none = builder.replicate(initial->size(dimension), none);
  }
  const auto candidate = [&](Operand index) {
    Operands update = ir::rows_of(builder, updates, index);
    const Operand extreme = bin_of(builder, extremes, update);
    const Operand wins =
        builder.both(builder.equal(update.back(), extreme),
                     builder.op(Op::Ne, {bin_of(builder, initial, update), extreme}));
    update.back() = builder.select(wins, index, soac.width);
    return update;
  };
  return emit_histogram(builder, soac.width, none, ir::combiner_of(builder, Op::Min, soac.width),
                        candidate);
}

}  // namespace

std::optional<Operands> emit_as_scatter(ir::Builder& recorder, ir::Builder& passive,
                                        const Statement& histogram) {
  const ir::Soac& soac = *histogram.as<ir::Soac>();
  const ir::Accumulate* write = sole_write(soac);
  if (write == nullptr || ir::is_stream(soac)) {
    return std::nullopt;
  }
  // The values are stored, since computing them again might round them differently.
  const ir::Body source = ir::backward_slice(soac.body, ir::joined(write->indices, write->values));
  const Operands updates = recorder.map(soac.width, [&](Operand index) {
    return ir::apply(recorder, {{soac.index}, source}, Operands{index});
  });
  const ir::Under under(passive, recorder.provenance);
  const Operand winners = find_winners(passive, soac, updates);
  const auto winning_write = [&](Operand index) {
    Operands update = ir::rows_of(recorder, updates, index);
    const Operand wins = recorder.equal(bin_of(recorder, winners, update), index);
    update[0] = recorder.select(wins, update[0], recorder.i64(-1));
    return update;
  };
  return Operands{
      emit_histogram(recorder, soac.width, soac.outputs[0].initial[0], {}, winning_write)};
}

}  // namespace raido::autodiff
