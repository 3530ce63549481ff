// The expansions of expand.h, for filters, concatenations, reductions of arrays and streams.

#include "schedule/gpu/expand.h"

#include <algorithm>

#include "ir/soacs.h"
#include "schedule/gpu/array_scans.h"
#include "schedule/gpu/segments.h"
#include "support/temporarily.h"

namespace raido::schedule::gpu {
namespace {

using ir::Op;
using ir::OutputKind;

/// Replaces one output of a SOAC by others. Call `replace`, compute from its results what the old
/// output gave, and pass that to `results`.
class OutputEditor {
 public:
  OutputEditor(ir::Builder& builder, const Statement& statement, const ir::BoundOutput& output)
      : builder_(builder),
        statement_(statement),
        soac_(*statement.as<ir::Soac>()),
        output_(output) {}

  /// Emits the SOAC with `outputs` in place of the old output, and gives their results. `change`
  /// emits at the end of the body, and turns the old output's values into those for the new ones.
  Operands replace(const std::vector<ir::Output>& outputs,
                   const std::function<Operands(Operand index, const Operands& values)>& change) {
    ir::Soac soac = soac_;
    soac.body = builder_.body([&] {
      Operands values = builder_.splice(soac_.body);
      splice(values, output_.values.data() - soac_.body.results.data(), output_.values.size(),
             change(soac_.index, ir::to_vector(output_.values)));
      return values;
    });
    splice(soac.outputs, output_.output - soac_.outputs.data(), 1, outputs);
    results_ = builder_.soac(std::move(soac));
    added_ = results_.size() + output_.results.size() - statement_.results.size();
    return ir::to_vector(OperandSpan(results_).subspan(first_result(), added_));
  }

  /// Stand-ins for all of the old statement's results, with `replacements` for the old output's.
  Operands results(const Operands& replacements) {
    splice(results_, first_result(), added_, replacements);
    return results_;
  }

 private:
  std::ptrdiff_t first_result() const { return output_.results.data() - statement_.results.data(); }

  template <class T>
  static void splice(std::vector<T>& items, std::ptrdiff_t at, std::size_t count,
                     const std::vector<T>& replacements) {
    items.insert(items.erase(items.begin() + at, items.begin() + at + count), replacements.begin(),
                 replacements.end());
  }

  ir::Builder& builder_;
  const Statement& statement_;
  const ir::Soac& soac_;
  const ir::BoundOutput& output_;
  Operands results_;
  std::size_t added_ = 0;
};

/// Turns a filter into a scan that scatters. The size of the result is known only afterwards, so
/// the first run has as much room as is cheap. It counts all the rows that are kept, and if they
/// did not fit, it runs again with room for all.
///
/// A *state* is the outcome of one run: its room in rows, the count of kept rows, and the arrays.
class FilterExpander {
 public:
  FilterExpander(ir::Builder& builder, const Statement& statement, const ir::BoundOutput& filter)
      : builder_(builder),
        statement_(statement),
        soac_(*statement.as<ir::Soac>()),
        filter_(filter),
        iteration_{{soac_.index}, ir::backward_slice(soac_.body, ir::to_vector(filter.values))} {}

  Operands emit() {
    constexpr std::int64_t cheap_bytes = 128 << 20;
    const bool may_repeat = filter_->count > 0 && !accumulates();
    Operand room = soac_.width;
    if (may_repeat) {
      const Operand limit =
          builder_.emit(ir::Tuning{Name("filter_room"), builder_.i64(cheap_bytes)}, {Scalar::I64});
      room = builder_.op(Op::Min, {room, rows_within(limit)});
    }
    const std::vector<ir::Output> outputs = outputs_with(room);
    OutputEditor editor(builder_, statement_, filter_);
    const Operands first =
        state_of(room, editor.replace(outputs, [&](Operand index, const Operands& values) {
          return scatter(outputs, index, values);
        }));
    return editor.results(kept_rows(may_repeat ? repeat_until_all_fit(first) : first));
  }

 private:
  OperandSpan arrays() const { return filter_.results.subspan(1); }

  /// Whether computing the filter's values also writes to an accumulator. A second run would repeat
  /// those writes, so such a filter gets room for every row at once.
  bool accumulates() const {
    const Operands used = ir::free_variables(iteration_.body);
    return std::ranges::any_of(soac_.outputs, [&](const ir::Output& output) {
      return std::ranges::find_first_of(used, output.parameters) != used.end();
    });
  }

  /// Emits the number of the filter's rows that fit in `bytes`.
  Operand rows_within(Operand bytes) {
    Operand row_bytes = builder_.i64(0);
    for (const Operand array : arrays()) {
      const Operand elements = builder_.product(array->type.row().shape);
      row_bytes = builder_.plus(
          row_bytes, builder_.times(elements, builder_.i64(size_in_bytes(array->element()))));
    }
    return builder_.op(Op::Quot, {bytes, builder_.op(Op::Max, {row_bytes, builder_.i64(1)})});
  }

  /// The outputs of one run: an array of one element for the count, then the arrays for the rows.
  std::vector<ir::Output> outputs_with(Operand room) {
    std::vector<ir::Output> outputs = {
        scattering_into(builder_, builder_.zeros({Scalar::I64, {builder_.i64(1)}}))};
    for (const Operand array : arrays()) {
      outputs.push_back(
          scattering_into(builder_, builder_.blank(array->type.row().array_of(room))));
    }
    return outputs;
  }

  /// Emits one iteration's writes. A kept row goes to the place after the kept rows before it, and
  /// a dropped one to index -1, which is ignored. Likewise, only the last iteration's index for the
  /// count is in range.
  Operands scatter(const std::vector<ir::Output>& outputs, Operand index, Operands values) {
    const Operand one = builder_.i64(1);
    const Operand count = running_sum(builder_, index, builder_.convert(values[0], Scalar::I64));
    const Operand place = builder_.select(values[0], builder_.minus(count, one), builder_.i64(-1));
    values[0] = write_row(builder_, outputs[0].parameters[0],
                          builder_.minus(builder_.plus(index, one), soac_.width), count);
    for (std::size_t position = 1; position < values.size(); ++position) {
      values[position] =
          write_row(builder_, outputs[position].parameters[0], place, values[position]);
    }
    return values;
  }

  Operands state_of(Operand room, Operands scattered) {
    scattered[0] = builder_.index(scattered[0], {builder_.i64(0)});
    return ir::joined(Operands{room}, scattered);
  }

  Operands state_variables() {
    Operands state = {builder_.context.variable({Scalar::I64}),
                      builder_.context.variable({Scalar::I64})};
    for (const Operand array : arrays()) {
      state.push_back(builder_.context.variable(array->type.row().array_of(state[0])));
    }
    return state;
  }

  /// Emits the further runs. They are a loop rather than a branch, since the second kernel may
  /// round the floats in the filter's test differently, and so keep more rows than the first one
  /// counted.
  Operands repeat_until_all_fit(const Operands& first) {
    ir::Loop loop{state_variables(), first};
    const Operand room = loop.parameters[0];
    const Operand count = loop.parameters[1];
    loop.condition = builder_.body([&] { return Operands{builder_.less(room, count)}; });
    loop.body = builder_.body([&] {
      ir::Soac again{soac_.width, builder_.context.variable({Scalar::I64})};
      again.outputs = outputs_with(count);
      again.body = builder_.body([&] {
        return scatter(again.outputs, again.index,
                       ir::apply(builder_, iteration_, Operands{again.index}));
      });
      return state_of(count, builder_.soac(std::move(again)));
    });
    const Temporarily marked(builder_.provenance.attributes, ir::Attributes{ir::Attributes::Rerun});
    return builder_.bind(std::move(loop), state_variables());
  }

  /// Gives the filter's results: the count, and that many rows of each array. The rows are copied
  /// out if a slice would keep a much larger allocation alive.
  Operands kept_rows(const Operands& state) {
    constexpr std::int64_t negligible_bytes = 1 << 20;
    const Operand count = state[1];
    const Operand tolerated = builder_.plus(builder_.times(count, builder_.i64(4)),
                                            rows_within(builder_.i64(negligible_bytes)));
    Operands results = {count};
    for (const Operand array : OperandSpan(state).subspan(2)) {
      const Operand rows = builder_.slice(array, {{builder_.i64(0), count, builder_.i64(1)}});
      results.push_back(builder_.branch(
          builder_.at_most(state[0], tolerated), [&] { return Operands{rows}; },
          [&] { return Operands{builder_.copy(rows)}; })[0]);
    }
    return results;
  }

  ir::Builder& builder_;
  const Statement& statement_;
  const ir::Soac& soac_;
  const ir::BoundOutput& filter_;
  ir::Lambda iteration_;  ///< Gives the filter's values for an index.
};

/// Scans the sizes of the iterations' arrays to find where each starts, and then scatters them.
Operands expand_concatenation(ir::Builder& builder, const Statement& statement,
                              const ir::BoundOutput& output) {
  const ir::Soac& soac = *statement.as<ir::Soac>();
  const ir::Lambda size{{soac.index}, ir::backward_slice(soac.body, {output.values[0]->size()})};
  const Segments segments = describe_segments(builder, soac.width, [&](Operand index) {
    return ir::apply(builder, size, Operands{index})[0];
  });
  std::vector<ir::Output> outputs;
  for (const Operand array : output.results.subspan(1)) {
    outputs.push_back(
        scattering_into(builder, builder.blank(array->type.row().array_of(segments.total))));
  }
  OutputEditor editor(builder, statement, output);
  const Operands arrays = editor.replace(outputs, [&](Operand index, Operands parts) {
    const Operand start = segments.start(builder, index);
    for (std::size_t position = 0; position < parts.size(); ++position) {
      const Operand part = parts[position];
      parts[position] = ir::accumulate_over(
          builder, part->size(), {.initial = outputs[position].parameters, .depth = 1},
          [&](Operand row, const Operands& into) {
            const Operand place = builder.plus(start, row);
            return Operands{write_row(builder, into[0], place, builder.index(part, {row}))};
          })[0];
    }
    return parts;
  });
  return editor.results(ir::joined(Operands{segments.total}, arrays));
}

/// Emits a sequential fold of `count` rows of the arrays, from `start`.
Operands fold_rows(ir::Builder& builder, const ir::Combiner& combiner, const Operands& arrays,
                   Operand start, Operand count) {
  return builder.loop(count, combiner.neutral, [&](Operand step, const Operands& so_far) {
    return ir::apply(builder, combiner.lambda,
                     ir::joined(so_far, ir::rows_of(builder, arrays, builder.plus(start, step))));
  });
}

/// Reduces the rows of `arrays`. If the operator maps over rows, each column is reduced on its own.
/// Otherwise about sqrt(n) threads fold a run of rows each, and a loop folds their results.
Operands reduce_arrays(ir::Builder& builder, const ir::Combiner& combiner, const Operands& arrays) {
  const Operand width = arrays[0]->size();
  if (const std::optional<ir::Lambda> lambda = ir::element_operator(builder, combiner.lambda)) {
    return builder.map(arrays[0]->size(1), [&](Operand column) {
      ir::Soac soac{width, builder.context.variable({Scalar::I64})};
      soac.outputs = {
          {OutputKind::Reduce,
           static_cast<int>(arrays.size()),
           {*lambda, ir::rows_of(builder, combiner.neutral, column), combiner.commutative}}};
      soac.body = builder.body(
          [&] { return ir::rows_of(builder, ir::rows_of(builder, arrays, soac.index), column); });
      return builder.soac(std::move(soac));
    });
  }
  const Operand run = builder.plus(
      builder.convert(builder.op(Op::Sqrt, {builder.convert(width, Scalar::F32)}), Scalar::I64),
      builder.i64(1));
  const Operand runs =
      builder.op(Op::Quot, {builder.plus(width, builder.minus(run, builder.i64(1))), run});
  const Operands partial = builder.map(runs, [&](Operand index) {
    const Operand start = builder.times(index, run);
    return fold_rows(builder, combiner, arrays, start,
                     builder.op(Op::Min, {run, builder.minus(width, start)}));
  });
  Operands results = fold_rows(builder, combiner, partial, builder.i64(0), runs);
  for (Operand& result : results) {
    result = builder.copy(result);
  }
  return results;
}

/// Collects the arrays that were to be reduced, and reduces them afterwards.
Operands expand_reduction(ir::Builder& builder, const Statement& statement,
                          const ir::BoundOutput& output) {
  OutputEditor editor(builder, statement, output);
  const Operands arrays =
      editor.replace(std::vector<ir::Output>(output->count), [&](Operand, Operands values) {
        for (std::size_t position = 0; position < values.size(); ++position) {
          values[position] = builder.alias(values[position], output.results[position]->type);
        }
        return values;
      });
  return editor.results(reduce_arrays(builder, output->combiner, arrays));
}

}  // namespace

Operands expand(ir::Builder& builder, const Statement& statement) {
  const ir::Soac& soac = *statement.as<ir::Soac>();
  if (ir::is_stream(soac)) {
    return is_plain_array_scan(soac) ? scan_arrays(builder, soac)
                                     : ir::split_stream(builder, statement);
  }
  const std::vector<ir::BoundOutput> outputs = ir::outputs_of(statement);
  for (const ir::BoundOutput& output : outputs) {
    if (output->kind == OutputKind::Concatenate) {
      return expand_concatenation(builder, statement, output);
    }
    if (output->kind == OutputKind::Reduce &&
        std::ranges::any_of(output.values, std::mem_fn(&ir::Value::is_array))) {
      return expand_reduction(builder, statement, output);
    }
  }
  const auto filter = std::ranges::find(outputs, OutputKind::Filter,
                                        [](const ir::BoundOutput& each) { return each->kind; });
  return FilterExpander(builder, statement, *filter).emit();
}

}  // namespace raido::schedule::gpu
