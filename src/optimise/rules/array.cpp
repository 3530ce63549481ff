// The simplifier's rules for views, copies and updates.

#include <algorithm>

#include "optimise/simplifier.h"

namespace raido::optimise {
namespace {

/// Whether the subscript is `:` for a dimension of this size.
bool is_whole(const ir::Subscript& subscript, Operand size) {
  return subscript.count == size && subscript.start->is(0) && subscript.stride->is(1);
}

/// a[i, :]  =>  a[i],  a[i:][j:]  =>  a[i + j:]
Operand merge_slices(Simplifier& simplifier, const Statement& /*statement*/,
                     const ir::Slice& operation) {
  if (is_whole(operation.subscripts.back(),
               operation.array->size(static_cast<int>(operation.subscripts.size()) - 1))) {
    return simplifier.slice(operation.array,
                            {operation.subscripts.begin(), operation.subscripts.end() - 1});
  }
  const auto* outer = ir::defined_by<ir::Slice>(operation.array);
  if (outer == nullptr) {
    return nullptr;
  }
  simplifier.inherit_certificates(operation.array);
  return simplifier.slice(outer->array,
                          simplifier.compose(outer->subscripts, operation.subscripts));
}

/// transpose (transpose a)  =>  a
Operand merge_rearranges(Simplifier& simplifier, const Statement& /*statement*/,
                         const ir::Rearrange& operation) {
  if (std::ranges::is_sorted(operation.permutation)) {
    return operation.array;
  }
  const auto* inner = ir::defined_by<ir::Rearrange>(operation.array);
  if (inner == nullptr) {
    return nullptr;
  }
  std::vector<int> permutation = operation.permutation;
  for (int& dimension : permutation) {
    dimension = inner->permutation[dimension];
  }
  simplifier.inherit_certificates(operation.array);
  return simplifier.rearrange(inner->array, std::move(permutation));
}

/// unflatten (flatten a)  =>  a
Operand merge_reshapes(Simplifier& simplifier, const Statement& statement,
                       const ir::Reshape& operation) {
  const ir::Type& type = statement.result()->type;
  if (operation.array->type == type || (type.rank() == 1 && operation.array->rank() == 1)) {
    return operation.array;
  }
  Operand source = simplifier.through_alias(operation.array);
  if (const auto* inner = ir::defined_by<ir::Reshape>(operation.array)) {
    simplifier.inherit_certificates(operation.array);
    source = inner->array;
  }
  return source != nullptr ? simplifier.emit(ir::Reshape{source}, type) : nullptr;
}

/// (a ++ b) ++ c  =>  concat(a, b, c), without the arrays that are empty
Operand merge_concats(Simplifier& simplifier, const Statement& statement,
                      const ir::Concat& operation) {
  constexpr std::size_t most_arrays = 16;
  const auto is_dead = [&](Operand array) { return simplifier.ownership.is_consumed(array); };
  Operands arrays;
  for (const Operand array : operation.arrays) {
    const auto* inner = ir::defined_by<ir::Concat>(array);
    if (inner != nullptr && inner->arrays.size() < most_arrays &&
        std::ranges::none_of(inner->arrays, is_dead)) {
      simplifier.inherit_certificates(array);
      ir::append(arrays, inner->arrays);
    } else if (!array->size()->is(0)) {
      arrays.push_back(array);
    }
  }
  if (arrays.size() <= 1) {
    return simplifier.copy(arrays.empty() ? operation.arrays[0] : arrays[0]);
  }
  return arrays != operation.arrays ? simplifier.emit(ir::Concat{arrays}, statement.result()->type)
                                    : nullptr;
}

/// copy (copy a)  =>  copy a,  copy scratch  =>  scratch,  copy (alias a)  =>  copy a
Operand copy_source(Simplifier& simplifier, const Statement& statement, const ir::Copy& operation) {
  const ir::Type& type = statement.result()->type;
  if (const Operand source = simplifier.through_alias(operation.array)) {
    return simplifier.emit(ir::Copy{source, operation.manifest}, source->type);
  }
  if (operation.array->definition == nullptr) {
    return nullptr;
  }
  simplifier.inherit_certificates(operation.array);
  if (const auto* inner = ir::defined_by<ir::Copy>(operation.array);
      inner != nullptr && !inner->manifest && !simplifier.ownership.is_consumed(inner->array)) {
    return simplifier.emit(ir::Copy{inner->array, operation.manifest}, type);
  }
  return ir::defined_by<ir::Scratch>(operation.array) != nullptr ? simplifier.blank(type) : nullptr;
}

/// [row]  =>  reshape (copy row)
/// Copy removal can often drop that copy, whereas a literal always copies its rows.
Operand single_row(Simplifier& simplifier, const Statement& statement,
                   const ir::ArrayLiteral& operation) {
  const bool applies = operation.rows.size() == 1 && operation.rows[0]->is_array() &&
                       ir::defined_by<ir::ArrayLiteral>(operation.rows[0]) == nullptr;
  return applies ? simplifier.emit(ir::Reshape{simplifier.copy(operation.rows[0])},
                                   statement.result()->type)
                 : nullptr;
}

/// [x, y] with [1] = z  =>  [x, z]
Operand update_literal(Simplifier& simplifier, const Statement& statement,
                       const ir::Update& operation) {
  constexpr std::size_t longest = 16;
  const auto* literal = ir::defined_by<ir::ArrayLiteral>(operation.array);
  const Operand index = operation.subscripts[0].start;
  if (literal == nullptr || operation.array->rank() != 1 || operation.value->is_array() ||
      !index->is_constant() || literal->rows.size() > longest ||
      index->constant.bits >= literal->rows.size()) {
    return nullptr;
  }
  Operands rows = literal->rows;
  rows[index->constant.bits] = operation.value;
  simplifier.inherit_certificates(operation.array);
  return simplifier.emit(ir::ArrayLiteral{std::move(rows)}, statement.result()->type);
}

/// a with [i] = [x, y]  =>  a with [i, 0] = x with [i, 1] = y, and likewise for a slice
/// A copy would load the row whole just after its elements were stored, which stalls a processor.
Operand spread_update(Simplifier& simplifier, const Statement& /*statement*/,
                      const ir::Update& operation) {
  constexpr std::size_t longest = 8;
  const Operand aliased = simplifier.through_alias(operation.value);
  const Operand row = aliased != nullptr ? aliased : operation.value;
  const auto* literal = ir::defined_by<ir::ArrayLiteral>(row);
  if (literal == nullptr || row->rank() != 1 || literal->rows.empty() ||
      literal->rows.size() > longest) {
    return nullptr;
  }
  simplifier.inherit_certificates(row);
  Operand array = operation.array;
  for (std::int64_t position = 0; position < std::ssize(literal->rows); ++position) {
    const ir::Update element{array,
                             simplifier.compose(operation.subscripts, {{simplifier.i64(position)}}),
                             literal->rows[position]};
    array = simplifier.emit(element, array->type);
  }
  return array;
}

/// a with [i, :] = row  =>  a with [i] = row,  a with [:] = b  =>  copy b
Operand shorten_update(Simplifier& simplifier, const Statement& statement,
                       const ir::Update& operation) {
  if (!is_whole(operation.subscripts.back(),
                operation.array->size(static_cast<int>(operation.subscripts.size()) - 1))) {
    return nullptr;
  }
  if (operation.subscripts.size() == 1) {
    return simplifier.copy(operation.value);
  }
  return simplifier.emit(ir::Update{operation.array,
                                    {operation.subscripts.begin(), operation.subscripts.end() - 1},
                                    operation.value},
                         statement.result()->type);
}

/// (a, b)[i] += (x, y)  =>  a[i] += x; b[i] += y
/// Applies to overwrites and componentwise operators. A write to an unused array can then go.
Replacement split_accumulate(Simplifier& simplifier, const Statement& statement,
                             const ir::Accumulate& operation) {
  const std::vector<ir::Op> operations = ir::componentwise_operations(operation.combine);
  if (operation.arrays.size() == 1 || (!operation.overwrites() && operations.empty())) {
    return std::nullopt;
  }
  Operands results;
  for (std::size_t position = 0; position < operation.arrays.size(); ++position) {
    ir::Accumulate part{{operation.arrays[position]},
                        operation.indices,
                        {operation.values[position]},
                        {},
                        operation.in_range};
    if (!operation.overwrites()) {
      part.combine =
          simplifier.binary_lambda(operations[position], operation.values[position]->element());
    }
    results.push_back(simplifier.emit(std::move(part), statement.results[position]->type));
  }
  return results;
}

/// a[i] += x  =>  the same without its range test, where 0 <= i < length a
Replacement accumulate_in_range(Simplifier& simplifier, const Statement& statement,
                                const ir::Accumulate& operation) {
  if (operation.in_range) {
    return std::nullopt;
  }
  for (int dimension = 0; dimension < std::ssize(operation.indices); ++dimension) {
    if (!simplifier.ranges.proves_natural(operation.indices[dimension]) ||
        !simplifier.ranges.proves_order(operation.indices[dimension],
                                        operation.arrays[0]->size(dimension), 1)) {
      return std::nullopt;
    }
  }
  ir::Accumulate unchecked = operation;
  unchecked.in_range = true;
  return simplifier.bind(std::move(unchecked),
                         simplifier.context.variables_like(statement.results));
}

/// relayout(xs, d, false)  =>  xs
Operand skip_relayout(Simplifier& /*simplifier*/, const Statement& /*statement*/,
                      const ir::Relayout& operation) {
  return operation.condition->is(0) ? operation.array : nullptr;
}

}  // namespace

std::vector<Rule> array_rules() {
  return {rule<skip_relayout>("skip-relayout", RuleBook::Planned),
          rule<merge_slices>("merge-slices"),
          rule<merge_rearranges>("merge-rearranges"),
          rule<merge_reshapes>("merge-reshapes"),
          rule<merge_concats>("merge-concats"),
          rule<copy_source>("copy-source"),
          rule<single_row>("single-row"),
          rule<update_literal>("update-literal"),
          rule<shorten_update>("shorten-update"),
          rule<spread_update>("spread-update", RuleBook::Full),
          rule<split_accumulate>("split-accumulate"),
          rule<accumulate_in_range>("accumulate-in-range")};
}

}  // namespace raido::optimise
