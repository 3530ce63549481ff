// Lifts the operations that make a large array from others. Each element gets a thread, which finds
// where its value comes from.

#include "schedule/gpu/lift/lifter.h"

namespace raido::schedule::gpu::lift {
namespace {

using ir::Op;

Operand either(ir::Builder& builder, Operand condition, const std::function<Operand()>& if_true,
               const std::function<Operand()>& if_false) {
  return builder.branch(
      condition, [&] { return Operands{if_true()}; }, [&] { return Operands{if_false()}; })[0];
}

Operand element_of_concatenation(ir::Builder& builder, OperandSpan arrays, Operands indices) {
  const auto from_first = [&] { return builder.index(arrays[0], indices); };
  if (arrays.size() == 1) {
    return from_first();
  }
  return either(builder, builder.less(indices[0], arrays[0]->size()), from_first, [&] {
    indices[0] = builder.minus(indices[0], arrays[0]->size());
    return element_of_concatenation(builder, arrays.subspan(1), indices);
  });
}

/// Searches by halves, so that a long literal does not nest deeply.
Operand element_of_literal(ir::Builder& builder, OperandSpan rows, std::int64_t first,
                           const Operands& indices) {
  if (rows.size() == 1) {
    return builder.index(rows[0], {indices.begin() + 1, indices.end()});
  }
  const std::int64_t half = std::ssize(rows) / 2;
  return either(
      builder, builder.less(indices[0], builder.i64(first + half)),
      [&] { return element_of_literal(builder, rows.first(half), first, indices); },
      [&] { return element_of_literal(builder, rows.subspan(half), first + half, indices); });
}

Operand element_of_update(Visit& visit, const ir::Update& update, const Operands& indices) {
  ir::Builder& builder = visit.builder;
  Operand is_written = builder.context.boolean(true);
  Operands in_value;
  for (std::size_t dimension = 0; dimension < indices.size(); ++dimension) {
    if (dimension >= update.subscripts.size()) {
      in_value.push_back(indices[dimension]);
      continue;
    }
    const ir::Subscript& subscript = update.subscripts[dimension];
    Operand rest = builder.minus(indices[dimension], visit.get(subscript.start));
    if (subscript.is_range()) {
      const Operand given = visit.get(subscript.stride);
      const Operand stride =
          builder.select(builder.equal(given, builder.i64(0)), builder.i64(1), given);
      const Operand step = in_value.emplace_back(builder.op(Op::Quot, {rest, stride}));
      is_written = builder.both(is_written, builder.in_range(step, visit.get(subscript.count)));
      rest = builder.minus(rest, builder.times(step, stride));
    }
    is_written = builder.both(is_written, builder.equal(rest, builder.i64(0)));
  }
  const Operand value = visit.get(update.value);
  const Operand array = visit.get(update.array);
  return either(
      builder, is_written, [&] { return builder.index(value, in_value); },
      [&] { return builder.index(array, indices); });
}

/// Indices that are out of range match no element.
Operand element_of_accumulation(Visit& visit, const ir::Accumulate& update, std::size_t position,
                                const Operands& indices) {
  ir::Builder& builder = visit.builder;
  const Operands arrays = visit.get(update.arrays);
  const Operands values = visit.get(update.values);
  visit.get(ir::free_variables(update.combine.body, update.combine.parameters));
  Operand is_written = builder.context.boolean(true);
  auto index = indices.begin();
  for (const Operand written : visit.get(update.indices)) {
    is_written = builder.both(is_written, builder.equal(written, *index++));
  }
  const auto next = [&] {
    if (update.overwrites()) {
      return builder.index(values[position], {index, indices.end()});
    }
    Operands old;
    for (const Operand array : arrays) {
      old.push_back(builder.index(array, indices));
    }
    return visit.inline_lambda(update.combine, ir::joined(old, values))[position];
  };
  return either(builder, is_written, next,
                [&] { return builder.index(arrays[position], indices); });
}

Operand element_of(Visit& visit, const Statement& statement, std::size_t position,
                   const Operands& indices) {
  if (const auto* update = statement.as<ir::Accumulate>()) {
    return element_of_accumulation(visit, *update, position, indices);
  }
  if (const auto* concat = statement.as<ir::Concat>()) {
    return element_of_concatenation(visit.builder, visit.get(concat->arrays), indices);
  }
  if (const auto* update = statement.as<ir::Update>()) {
    return element_of_update(visit, *update, indices);
  }
  const auto* literal = statement.as<ir::ArrayLiteral>();
  return literal != nullptr && !literal->rows.empty()
             ? element_of_literal(visit.builder, visit.get(literal->rows), 0, indices)
             : visit.builder.blank({statement.result()->element()});
}

}  // namespace

bool is_made_by_elements(const Statement& statement) {
  if (const auto* update = statement.as<ir::Accumulate>()) {
    return update->overwrites() || !has_array(update->values);
  }
  return statement.is<ir::Concat>() || statement.is<ir::Update>() || statement.is<ir::Reshape>() ||
         statement.is<ir::ArrayLiteral>() || statement.is<ir::Scratch>();
}

void lift_array(Rows& rows, const Statement& statement) {
  if (const auto* reshape = statement.as<ir::Reshape>()) {
    rows.bind_packed(statement.result(), rows.packed(reshape->array).array);
    return;
  }
  for (std::size_t position = 0; position < statement.results.size(); ++position) {
    const Operand result = statement.results[position];
    rows.bind(result, rows.tabulate(result->type, [&](Visit& visit, const Operands& indices) {
      return element_of(visit, statement, position, indices);
    }));
  }
}

}  // namespace raido::schedule::gpu::lift
