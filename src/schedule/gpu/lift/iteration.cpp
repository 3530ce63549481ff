#include "schedule/gpu/lift/iteration.h"

#include <algorithm>

#include "ir/soacs.h"

namespace raido::schedule::gpu::lift {

Iteration::Iteration(const Rows& rows, Visit& visit, const ir::Soac& inner, Operand position,
                     Operand index)
    : Rewriter(rows.builder),
      rows_(rows),
      visit_(visit),
      inner_(inner),
      position_(position),
      is_first_(builder.equal(index, builder.i64(0))) {
  substitute(inner.index, index);
  for (const ir::Output& output : inner.outputs) {
    for (const Operand parameter : output.parameters) {
      roots_[parameter] = parameter;
    }
  }
  ir::trace_accumulators(inner.body, roots_);
}

// ---- Scans

/// An operator that depends on the row needs to know which it is in, so that is scanned too. The
/// neutral element belongs to no row.
ir::Combiner Iteration::in_own_row(const ir::Combiner& combiner) {
  ir::Combiner keyed{.neutral = {builder.i64(-1)}};
  for (const Operand model : combiner.neutral) {
    keyed.neutral.push_back(context.constant(model->element(), 0));
  }
  const Operands left = context.variables_like(keyed.neutral);
  const Operands right = context.variables_like(keyed.neutral);
  const auto combine = [&] {
    Visit visit(rows_, right[0]);
    visit.get(ir::free_variables(combiner.lambda.body, combiner.lambda.parameters));
    const Operands values = visit.inline_lambda(
        combiner.lambda, ir::joined(OperandSpan(left).subspan(1), OperandSpan(right).subspan(1)));
    return ir::joined(Operands{right[0]}, values);
  };
  const auto is_neutral = [&](const Operands& side) {
    return builder.less(side[0], builder.i64(0));
  };
  keyed.lambda.parameters = ir::joined(left, right);
  keyed.lambda.body = builder.body([&] {
    return builder.branch(
        is_neutral(right), [&] { return left; },
        [&] {
          return builder.branch(builder.equal(left[0], right[0]), combine, [&] { return right; });
        });
  });
  return keyed;
}

Operands Iteration::scan(const ir::Combiner& combiner, const Operands& values) {
  const Operands used = ir::joined(
      combiner.neutral, ir::free_variables(combiner.lambda.body, combiner.lambda.parameters));
  const bool is_fixed =
      std::ranges::all_of(used, [&](Operand each) { return lookup(each) == each; });
  const Operands marked = ir::joined(Operands{is_fixed ? is_first_ : visit_.row}, values);
  const ir::Combiner lifted = is_fixed ? restarting(builder, combiner) : in_own_row(combiner);
  const Operands totals =
      builder.bind(ir::Prefix{position_, marked, lifted}, context.variables_like(marked));
  return {totals.begin() + 1, totals.end()};
}

// ---- The row's own accumulators

void Iteration::redirect(Operand accumulator, Operand flat, Operand start) {
  parts_[accumulator] = {flat->type, start, visit_.get(accumulator->type.shape)};
  substitute(accumulator, flat);
}

const Iteration::Part* Iteration::part_of(Operand version) const {
  const auto root = roots_.find(version);
  const auto part = root != roots_.end() ? parts_.find(root->second) : parts_.end();
  return part != parts_.end() ? &part->second : nullptr;
}

Operand Iteration::rebind(Operand old) {
  const Part* part = part_of(old);
  if (part == nullptr) {
    return Rewriter::rebind(old);
  }
  substitute(old, context.variable(part->flat, old->hint));
  return lookup(old);
}

Operand Iteration::place_of(const Part& part, const Operands& indices) {
  Operand is_inside = context.boolean(true);
  Operand place = builder.i64(0);
  for (std::size_t dimension = 0; dimension < indices.size(); ++dimension) {
    is_inside =
        builder.both(is_inside, builder.in_range(indices[dimension], part.shape[dimension]));
    place = builder.plus(builder.times(place, part.shape[dimension]), indices[dimension]);
  }
  return builder.select(is_inside, builder.plus(part.start, place), builder.i64(-1));
}

Operand Iteration::overwrite(const Part& part, Operand flat, const Operands& indices,
                             Operand value) {
  if (!value->is_array()) {
    return write_row(builder, flat, place_of(part, indices), value);
  }
  const auto write = [&](Operand index, const Operands& into) {
    return Operands{overwrite(part, into[0], ir::joined(indices, Operands{index}),
                              builder.index(value, {index}))};
  };
  return ir::accumulate_over(builder, value->size(), {.initial = {flat}, .depth = 1}, write)[0];
}

void Iteration::rewrite_update(const Statement& statement, const ir::Accumulate& update) {
  const Operands indices = lookup(update.indices);
  if (!update.overwrites()) {
    const ir::Accumulate flat{lookup(update.arrays),
                              {place_of(*part_of(update.arrays[0]), indices)},
                              lookup(update.values),
                              rewrite(update.combine)};
    builder.bind(flat, rebind(statement.results));
    return;
  }
  for (std::size_t position = 0; position < update.arrays.size(); ++position) {
    const Operand array = update.arrays[position];
    substitute(statement.results[position],
               overwrite(*part_of(array), lookup(array), indices, lookup(update.values[position])));
  }
}

void Iteration::rewrite(const Statement& statement) {
  const auto* prefix = statement.as<ir::Prefix>();
  const auto* update = statement.as<ir::Accumulate>();
  if (prefix != nullptr && prefix->index == inner_.index) {
    substitute(statement.results, scan(prefix->combiner, lookup(prefix->values)));
  } else if (update != nullptr && part_of(update->arrays[0]) != nullptr) {
    rewrite_update(statement, *update);
  } else if (const auto* old = statement.as<ir::Soac>()) {
    const Statement* rebuilt = rebuild(statement);
    ir::Soac soac = *rebuilt->as<ir::Soac>();
    for (std::size_t position = 0; position < soac.outputs.size(); ++position) {
      const Operands& initial = old->outputs[position].initial;
      if (!initial.empty() && part_of(initial[0]) != nullptr) {
        soac.outputs[position].depth = 1;
      }
    }
    builder.bind(std::move(soac), rebuilt->results);
  } else {
    Rewriter::rewrite(statement);
  }
}

}  // namespace raido::schedule::gpu::lift
