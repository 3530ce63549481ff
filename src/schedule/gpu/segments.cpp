// Builds the flat SOAC of an irregular nest. Each of its iterations searches for its segment, and
// scans and reductions restart at the first position of each segment.

#include "schedule/gpu/segments.h"

#include <algorithm>

#include "ir/soacs.h"

namespace raido::schedule::gpu {
namespace {

using ir::Op;
using ir::OutputKind;

bool is_invariant(const ir::Combiner& combiner, const ir::OperandSet& varying) {
  return std::ranges::none_of(
      ir::joined(combiner.neutral,
                 ir::free_variables(combiner.lambda.body, combiner.lambda.parameters)),
      [&](Operand used) { return varying.contains(used); });
}

/// Copies one iteration of the inner SOAC into the flat one.
class FlatIteration : public ir::Rewriter {
 public:
  FlatIteration(ir::Builder& builder, const ir::Soac& inner, Operand position, Operand index)
      : Rewriter(builder),
        inner_(inner),
        position_(position),
        is_first_(builder.equal(index, builder.i64(0))) {
    substitute(inner.index, index);
  }
  using Rewriter::rewrite;

  void rewrite(const Statement& statement) override {
    const auto* prefix = statement.as<ir::Prefix>();
    if (prefix != nullptr && prefix->index == inner_.index) {
      substitute(statement.results, scan_segment(prefix->combiner, prefix->values));
    } else {
      Rewriter::rewrite(statement);
    }
  }

  /// Emits the running totals of `values` within the current segment.
  Operands scan_segment(const ir::Combiner& combiner, OperandSpan values) {
    const Operands flagged = ir::joined(Operands{is_first_}, lookup(values));
    const Operands totals =
        builder.bind(ir::Prefix{position_, flagged, restarting(builder, combiner)},
                     context.variables_like(flagged));
    return {totals.begin() + 1, totals.end()};
  }

 private:
  const ir::Soac& inner_;
  Operand position_;
  Operand is_first_;
};

/// The flat SOAC's counterpart of an output of the inner one. A reduction becomes a segmented scan
/// that scatters each segment's last total into an array of neutral elements, which also gives
/// empty segments their results.
ir::Output flat_output(ir::Builder& builder, const Segments& segments, const ir::Output& output,
                       const ir::OperandMap<Operand>& accumulators) {
  if (output.kind == OutputKind::Collect) {
    return output;
  }
  ir::Output flat{.kind = OutputKind::Accumulate, .count = output.count, .depth = 1};
  if (output.kind == OutputKind::Reduce) {
    for (const Operand neutral : output.combiner.neutral) {
      flat.initial.push_back(builder.replicate(segments.sizes->size(), neutral));
    }
  } else {
    flat.combiner = ir::clone(builder.context, output.combiner);
    flat.depth = output.depth;
    for (const Operand initial : output.initial) {
      flat.initial.push_back(accumulators.at(initial));
    }
  }
  flat.parameters = builder.context.variables_like(flat.initial);
  return flat;
}

/// `slope * index + start`, where `start` is the sum of some operands less that of others.
struct Line {
  int slope = 0;
  Operands added;
  Operands subtracted;

  /// Adds or subtracts `term`, and says whether the sum is still a line in the SOAC's index.
  bool take(Operand term, int sign, const ir::Soac& soac, const ir::OperandSet& varying,
            int depth) {
    if (term == soac.index) {
      slope += sign;
      return true;
    }
    if (!varying.contains(term)) {
      (sign > 0 ? added : subtracted).push_back(term);
      return true;
    }
    const auto* sum = ir::defined_by<ir::Primitive>(term);
    return sum != nullptr && depth > 0 && (sum->op == Op::Add || sum->op == Op::Sub) &&
           take(sum->operands[0], sign, soac, varying, depth - 1) &&
           take(sum->operands[1], sum->op == Op::Add ? sign : -sign, soac, varying, depth - 1);
  }

  Operand emit_start(ir::Builder& builder) const {
    Operand start = builder.i64(0);
    for (const Operand term : added) {
      start = builder.plus(start, term);
    }
    for (const Operand term : subtracted) {
      start = builder.minus(start, term);
    }
    return start;
  }
};

}  // namespace

Operand Segments::start(ir::Builder& builder, Operand segment) const {
  return builder.minus(builder.index(ends, {segment}), builder.index(sizes, {segment}));
}

Operand Segments::starts(ir::Builder& builder) const {
  return builder.map(ends->size(), [&](Operand each) { return Operands{start(builder, each)}; })[0];
}

/// The segment is the first that ends after the position. Neighbouring threads take the same steps,
/// so the search stays in the cache, and is cheaper than an array with an entry for each position.
Operand Segments::at(ir::Builder& builder, Operand position) const {
  const Operands initial = {builder.i64(0), builder.minus(ends->size(), builder.i64(1))};
  ir::Loop search{builder.context.variables_like(initial), initial};
  const Operand low = search.parameters[0];
  const Operand high = search.parameters[1];
  search.condition = builder.body([&] { return Operands{builder.less(low, high)}; });
  search.body = builder.body([&] {
    const Operand middle = builder.op(Op::Quot, {builder.plus(low, high), builder.i64(2)});
    const Operand is_later = builder.at_most(builder.index(ends, {middle}), position);
    return Operands{builder.select(is_later, builder.plus(middle, builder.i64(1)), low),
                    builder.select(is_later, high, middle)};
  });
  return builder.bind(std::move(search), builder.context.variables_like(initial))[0];
}

Operand Segments::part(ir::Builder& builder, Operand flat, Operand segment) const {
  return builder.slice(
      flat, {{start(builder, segment), builder.index(sizes, {segment}), builder.i64(1)}});
}

Segments describe_segments(ir::Builder& builder, Operand count,
                           const std::function<Operand(Operand)>& size) {
  const Operand sizes =
      builder.map(count, [&](Operand segment) { return Operands{size(segment)}; })[0];
  const Operand ends = builder.map(count, [&](Operand segment) {
    return Operands{running_sum(builder, segment, builder.index(sizes, {segment}))};
  })[0];
  const Operands total = builder.branch(
      builder.less(builder.i64(0), count),
      [&] { return Operands{builder.index(ends, {builder.minus(count, builder.i64(1))})}; },
      [&] { return Operands{builder.i64(0)}; });
  return {sizes, ends, total[0]};
}

Operand triangular_total(ir::Builder& builder, const ir::Soac& outer, Operand width) {
  constexpr int deepest = 4;
  Line line;
  if (!line.take(width, 1, outer, variables_of(outer), deepest) || std::abs(line.slope) != 1) {
    return nullptr;
  }
  const Operand one = builder.i64(1);
  const Operand start = line.emit_start(builder);
  const Operand widest =
      line.slope > 0 ? builder.plus(start, builder.minus(outer.width, one)) : start;
  // These are the rows that are not empty. Each is one narrower than the next wider one.
  const Operand rows =
      builder.op(Op::Max, {builder.op(Op::Min, {widest, outer.width}), builder.i64(0)});
  const Operand missing =
      builder.op(Op::Quot, {builder.times(rows, builder.minus(rows, one)), builder.i64(2)});
  return builder.minus(builder.times(rows, widest), missing);
}

ir::Combiner restarting(ir::Builder& builder, const ir::Combiner& combiner) {
  ir::Combiner lifted{.neutral =
                          ir::joined(Operands{builder.context.boolean(false)}, combiner.neutral)};
  const Operands left = builder.context.variables_like(lifted.neutral);
  const Operands right = builder.context.variables_like(lifted.neutral);
  lifted.lambda.parameters = ir::joined(left, right);
  lifted.lambda.body = builder.body([&] {
    const Operands values = builder.branch(
        right[0], [&] { return Operands(right.begin() + 1, right.end()); },
        [&] {
          return ir::apply(builder, combiner.lambda,
                           ir::joined(OperandSpan(left).subspan(1), OperandSpan(right).subspan(1)));
        });
    return ir::joined(Operands{builder.either(left[0], right[0])}, values);
  });
  return lifted;
}

bool is_irregular(const Statement& statement, const ir::OperandSet& varying) {
  const auto* soac = statement.as<ir::Soac>();
  if (soac == nullptr || !varying.contains(soac->width) || !is_open_to_threads(statement)) {
    return false;
  }
  ir::OperandSet changing = variables_of(*soac);
  changing.insert(varying.begin(), varying.end());
  const auto is_flat = [&](const ir::BoundOutput& output) {
    return output->kind == OutputKind::Collect ? is_regular(output.results[0]->type.row(), changing)
                                               : is_invariant(output->combiner, changing);
  };
  return std::ranges::all_of(ir::outputs_of(statement), is_flat) &&
         std::ranges::all_of(soac->body.statements, [&](const Statement* each) {
           return !each->is<ir::Prefix>() ||
                  is_invariant(each->as<ir::Prefix>()->combiner, changing);
         });
}

Operands emit_segments(ir::Builder& builder, const Segments& segments, const Statement& inner,
                       const ir::OperandMap<Operand>& accumulators, const EnterSegment& enter) {
  const std::vector<ir::BoundOutput> outputs = ir::outputs_of(inner);
  ir::Soac flat{segments.total, builder.context.variable({Scalar::I64}, Name("position"))};
  for (const ir::BoundOutput& output : outputs) {
    flat.outputs.push_back(flat_output(builder, segments, *output.output, accumulators));
  }
  flat.body = builder.body([&] {
    const Operand segment = segments.at(builder, flat.index);
    const Operand index = builder.minus(flat.index, segments.start(builder, segment));
    FlatIteration iteration(builder, *inner.as<ir::Soac>(), flat.index, index);
    enter(segment, iteration);
    for (std::size_t position = 0; position < outputs.size(); ++position) {
      iteration.substitute(outputs[position]->parameters, flat.outputs[position].parameters);
    }
    iteration.inline_body(inner.as<ir::Soac>()->body);
    Operands values;
    for (std::size_t position = 0; position < outputs.size(); ++position) {
      const ir::BoundOutput& output = outputs[position];
      const Operands& arrays = flat.outputs[position].parameters;
      if (output->kind == OutputKind::Reduce) {
        const Operand is_last = builder.equal(builder.plus(flat.index, builder.i64(1)),
                                              builder.index(segments.ends, {segment}));
        const ir::Accumulate write{arrays,
                                   {builder.select(is_last, segment, builder.i64(-1))},
                                   iteration.scan_segment(output->combiner, output.values)};
        ir::append(values, builder.bind(write, builder.context.variables_like(arrays)));
      } else if (output->kind == OutputKind::Collect) {
        values.push_back(
            builder.alias(iteration.lookup(output.values[0]), output.results[0]->type.row()));
      } else {
        ir::append(values, iteration.lookup(output.values));
      }
    }
    return values;
  });
  return builder.soac(std::move(flat));
}

bool is_optional_update(const ir::Soac& inner) {
  const ir::Primitive* width = ir::defined_by(Op::Convert, inner.width);
  return width != nullptr && width->operands[0]->element() == Scalar::Bool &&
         !ir::is_stream(inner) &&
         std::ranges::count(inner.outputs, OutputKind::Accumulate, &ir::Output::kind) ==
             std::ssize(inner.outputs);
}

Operands emit_optional_updates(ir::Builder& builder, Operand count, const Statement& inner,
                               const ir::OperandMap<Operand>& accumulators,
                               const EnterSegment& enter) {
  const ir::Soac& soac = *inner.as<ir::Soac>();
  ir::Soac flat{count, builder.context.variable({Scalar::I64}, Name("segment"))};
  ir::Rewriter iteration(builder);
  iteration.substitute(soac.index, builder.i64(0));
  Operands unchanged;
  for (const ir::Output& output : soac.outputs) {
    flat.outputs.push_back(flat_output(builder, Segments(), output, accumulators));
    iteration.substitute(output.parameters, flat.outputs.back().parameters);
    ir::append(unchanged, flat.outputs.back().parameters);
  }
  flat.body = builder.body([&] {
    enter(flat.index, iteration);
    const Operand runs = builder.less(builder.i64(0), iteration.lookup(soac.width));
    const ir::Under under(builder, iteration.lookup(inner.certificates));
    return builder.branch(
        runs, [&] { return iteration.inline_body(soac.body); }, [&] { return unchanged; });
  });
  return builder.soac(std::move(flat));
}

}  // namespace raido::schedule::gpu
