#include "schedule/gpu/array_scans.h"

#include <algorithm>

#include "ir/soacs.h"

namespace raido::schedule::gpu {
namespace {

using ir::Op;

const ir::Prefix& last_prefix(const ir::Soac& soac) {
  return *soac.body.statements.back()->as<ir::Prefix>();
}

/// The arrays of the rows that are scanned, which are fresh.
Operands scanned_rows(ir::Builder& builder, const ir::Soac& soac) {
  const ir::Prefix& prefix = last_prefix(soac);
  const ir::Lambda row{{soac.index}, ir::backward_slice(soac.body, prefix.values)};
  return builder.map(soac.width, [&](Operand index) {
    Operands rows = ir::apply(builder, row, Operands{index});
    for (std::size_t position = 0; position < rows.size(); ++position) {
      rows[position] = builder.alias(rows[position], prefix.combiner.neutral[position]->type);
    }
    return rows;
  });
}

/// Emits a SOAC that writes to each of the arrays as an accumulator of its own.
Operands overwrite_over(ir::Builder& builder, Operand width, const Operands& arrays,
                        const std::function<Operands(Operand, const Operands&)>& step) {
  return ir::accumulate_over(builder, width, {.initial = arrays, .depth = arrays[0]->rank()}, step);
}

/// Each total is written straight to its row, so that threads which take a column each touch
/// neighbouring memory. `column` has the indices that are known so far.
Operands scan_columns(ir::Builder& builder, const ir::Soac& soac, const ir::Lambda& combine,
                      const Operands& totals, const Operands& column) {
  const ir::Prefix& prefix = last_prefix(soac);
  if (std::ssize(column) + 1 < totals[0]->rank()) {
    return overwrite_over(builder, totals[0]->size(static_cast<int>(column.size()) + 1), totals,
                          [&](Operand next, const Operands& into) {
                            return scan_columns(builder, soac, combine, into,
                                                ir::joined(column, Operands{next}));
                          });
  }
  const auto in_column = [&](Operands rows) {
    for (Operand& row : rows) {
      row = builder.index(row, column);
    }
    return rows;
  };
  const ir::Combiner combiner{combine, in_column(prefix.combiner.neutral)};
  const ir::Lambda rows{{soac.index}, ir::backward_slice(soac.body, prefix.values)};
  return overwrite_over(builder, soac.width, totals, [&](Operand index, const Operands& into) {
    const Operands values = in_column(ir::apply(builder, rows, Operands{index}));
    const Operands sums =
        builder.bind(ir::Prefix{index, values, combiner}, builder.context.variables_like(values));
    return builder.bind(ir::Accumulate{into, ir::joined(Operands{index}, column), sums, {}, true},
                        builder.context.variables_like(into));
  });
}

/// From the row `first` on, combines into every other row of those `distance` apart the one before.
Operands combine_pairs(ir::Builder& builder, const ir::Lambda& combine, Operands arrays,
                       Operand first, Operand distance) {
  const Operand stride = builder.plus(distance, distance);
  const Operand rest =
      builder.op(Op::Max, {builder.minus(arrays[0]->size(), first), builder.i64(0)});
  const Operand count = ir::divide_up(builder, rest, stride);
  const Operands combined = builder.map(count, [&](Operand pair) {
    const Operand right = builder.plus(first, builder.times(pair, stride));
    Operands rows =
        ir::apply(builder, combine,
                  ir::joined(ir::rows_of(builder, arrays, builder.minus(right, distance)),
                             ir::rows_of(builder, arrays, right)));
    for (std::size_t position = 0; position < rows.size(); ++position) {
      rows[position] = builder.alias(rows[position], arrays[position]->type.row());
    }
    return rows;
  });
  for (std::size_t position = 0; position < arrays.size(); ++position) {
    arrays[position] =
        builder.emit(ir::Update{arrays[position], {{first, count, stride}}, combined[position]},
                     arrays[position]->type);
  }
  return arrays;
}

Operands scan_as_tree(ir::Builder& builder, const ir::Soac& soac) {
  const Operand one = builder.i64(1);
  const Operand last = builder.minus(builder.op(Op::Max, {soac.width, one}), one);
  const Operand levels =
      builder.minus(builder.i64(64), builder.convert(builder.op(Op::Clz, {last}), Scalar::I64));
  const Operand steps = builder.plus(levels, levels);
  return builder.loop(
      steps, scanned_rows(builder, soac), [&](Operand step, const Operands& arrays) {
        const Operand goes_up = builder.less(step, levels);
        const Operand level =
            builder.select(goes_up, step, builder.minus(builder.minus(steps, one), step));
        const Operand distance = builder.op(Op::Shl, {one, level});
        const Operand end =
            builder.times(distance, builder.select(goes_up, builder.i64(2), builder.i64(3)));
        return combine_pairs(builder, last_prefix(soac).combiner.lambda, arrays,
                             builder.minus(end, one), distance);
      });
}

}  // namespace

bool is_plain_array_scan(const ir::Soac& soac) {
  const Statements& statements = soac.body.statements;
  return !statements.empty() && statements.back()->is<ir::Prefix>() &&
         statements.back()->results == soac.body.results && has_array(soac.body.results) &&
         std::all_of(statements.begin(), statements.end() - 1,
                     std::mem_fn(&Statement::is<ir::Index>)) &&
         std::ranges::count(soac.outputs, ir::OutputKind::Collect, &ir::Output::kind) ==
             std::ssize(soac.outputs);
}

bool scans_by_columns(ir::Builder& builder, const ir::Soac& soac) {
  const ir::Combiner& combiner = last_prefix(soac).combiner;
  const auto is_like_first = [&](Operand row) {
    return row->type.shape == combiner.neutral[0]->type.shape;
  };
  return std::ranges::all_of(combiner.neutral, is_like_first) &&
         ir::scalar_operator(builder, combiner.lambda).has_value();
}

Operands scan_arrays(ir::Builder& builder, const ir::Soac& soac) {
  if (!scans_by_columns(builder, soac)) {
    return scan_as_tree(builder, soac);
  }
  const ir::Combiner& combiner = last_prefix(soac).combiner;
  Operands totals;
  for (const Operand row : combiner.neutral) {
    totals.push_back(builder.blank(row->type.array_of(soac.width)));
  }
  return scan_columns(builder, soac, *ir::scalar_operator(builder, combiner.lambda), totals, {});
}

}  // namespace raido::schedule::gpu
