// Rules for views, copies and updates.

#include <algorithm>

#include "optimise/simplifier.h"

namespace raido::optimise {
namespace {

bool is_whole(const ir::Subscript& subscript, Operand size) {
  return subscript.count == size && subscript.start->is(0) && subscript.stride->is(1);
}

/// a[i, :]  =>  a[i],  a[i:][j:]  =>  a[i + j:]
Operand merge_slices(Simplifier& s, const Statement& /*statement*/, const ir::Slice& it) {
  if (is_whole(it.subscripts.back(), it.array->size(static_cast<int>(it.subscripts.size()) - 1))) {
    return s.slice(it.array, {it.subscripts.begin(), it.subscripts.end() - 1});
  }
  const auto* outer = ir::defined_by<ir::Slice>(it.array);
  if (outer == nullptr) {
    return nullptr;
  }
  s.inherit_certificates(it.array);
  return s.slice(outer->array, s.compose(outer->subscripts, it.subscripts));
}

/// transpose (transpose a)  =>  a
Operand merge_rearranges(Simplifier& s, const Statement& /*statement*/, const ir::Rearrange& it) {
  if (std::ranges::is_sorted(it.permutation)) {
    return it.array;
  }
  const auto* inner = ir::defined_by<ir::Rearrange>(it.array);
  if (inner == nullptr) {
    return nullptr;
  }
  std::vector<int> permutation = it.permutation;
  for (int& dimension : permutation) {
    dimension = inner->permutation[dimension];
  }
  s.inherit_certificates(it.array);
  return s.rearrange(inner->array, std::move(permutation));
}

/// unflatten (flatten a)  =>  a
Operand merge_reshapes(Simplifier& s, const Statement& statement, const ir::Reshape& it) {
  const ir::Type& type = statement.result()->type;
  if (it.array->type == type || (type.rank() == 1 && it.array->rank() == 1)) {
    return it.array;
  }
  Operand source = s.through_alias(it.array);
  if (const auto* inner = ir::defined_by<ir::Reshape>(it.array)) {
    s.inherit_certificates(it.array);
    source = inner->array;
  }
  return source != nullptr ? s.emit(ir::Reshape{source}, type) : nullptr;
}

/// (a ++ b) ++ c  =>  concat(a, b, c), without the arrays that are empty
Operand merge_concats(Simplifier& s, const Statement& statement, const ir::Concat& it) {
  constexpr std::size_t most_arrays = 16;
  const auto is_dead = [&](Operand array) { return s.ownership.is_consumed(array); };
  Operands arrays;
  for (const Operand array : it.arrays) {
    const auto* inner = ir::defined_by<ir::Concat>(array);
    if (inner != nullptr && inner->arrays.size() < most_arrays &&
        std::ranges::none_of(inner->arrays, is_dead)) {
      s.inherit_certificates(array);
      ir::append(arrays, inner->arrays);
    } else if (!array->size()->is(0)) {
      arrays.push_back(array);
    }
  }
  if (arrays.size() <= 1) {
    return s.copy(arrays.empty() ? it.arrays[0] : arrays[0]);
  }
  return arrays != it.arrays ? s.emit(ir::Concat{arrays}, statement.result()->type) : nullptr;
}

/// copy (copy a)  =>  copy a, and a copy of a literal or of nothing in particular is another one
Operand copy_source(Simplifier& s, const Statement& statement, const ir::Copy& it) {
  const ir::Type& type = statement.result()->type;
  if (const Operand source = s.through_alias(it.array)) {
    return s.emit(ir::Copy{source, it.manifest}, source->type);
  }
  if (it.array->definition == nullptr) {
    return nullptr;
  }
  s.inherit_certificates(it.array);
  if (const auto* inner = ir::defined_by<ir::Copy>(it.array);
      inner != nullptr && !inner->manifest && !s.ownership.is_consumed(inner->array)) {
    return s.emit(ir::Copy{inner->array, it.manifest}, type);
  }
  return ir::defined_by<ir::Scratch>(it.array) != nullptr ? s.blank(type) : nullptr;
}

/// [row]  =>  reshape (copy row), whose copy can often go
Operand single_row(Simplifier& s, const Statement& statement, const ir::ArrayLiteral& it) {
  const bool applies = it.rows.size() == 1 && it.rows[0]->is_array() &&
                       ir::defined_by<ir::ArrayLiteral>(it.rows[0]) == nullptr;
  return applies ? s.emit(ir::Reshape{s.copy(it.rows[0])}, statement.result()->type) : nullptr;
}

/// [x, y] with [1] = z  =>  [x, z]
Operand update_literal(Simplifier& s, const Statement& statement, const ir::Update& it) {
  constexpr std::size_t longest = 16;
  const auto* literal = ir::defined_by<ir::ArrayLiteral>(it.array);
  const Operand index = it.subscripts[0].start;
  if (literal == nullptr || it.array->rank() != 1 || it.value->is_array() ||
      !index->is_constant() || literal->rows.size() > longest ||
      index->constant.bits >= literal->rows.size()) {
    return nullptr;
  }
  Operands rows = literal->rows;
  rows[index->constant.bits] = it.value;
  s.inherit_certificates(it.array);
  return s.emit(ir::ArrayLiteral{std::move(rows)}, statement.result()->type);
}

/// a with [i, :] = row  =>  a with [i] = row
Operand shorten_update(Simplifier& s, const Statement& statement, const ir::Update& it) {
  if (!is_whole(it.subscripts.back(), it.array->size(static_cast<int>(it.subscripts.size()) - 1))) {
    return nullptr;
  }
  if (it.subscripts.size() == 1) {
    return s.copy(it.value);
  }
  return s.emit(ir::Update{it.array, {it.subscripts.begin(), it.subscripts.end() - 1}, it.value},
                statement.result()->type);
}

/// Writes each array on its own where the operator allows, so that an unused one can go.
Replacement split_accumulate(Simplifier& s, const Statement& statement, const ir::Accumulate& it) {
  const std::vector<ir::Op> operations = ir::componentwise_operations(it.combine);
  if (it.arrays.size() == 1 || (!it.overwrites() && operations.empty())) {
    return std::nullopt;
  }
  Operands results;
  for (std::size_t position = 0; position < it.arrays.size(); ++position) {
    ir::Accumulate part{{it.arrays[position]}, it.indices, {it.values[position]}, {}, it.in_range};
    if (!it.overwrites()) {
      part.combine = s.binary_lambda(operations[position], it.values[position]->element());
    }
    results.push_back(s.emit(std::move(part), statement.results[position]->type));
  }
  return results;
}

Replacement accumulate_in_range(Simplifier& s, const Statement& statement,
                                const ir::Accumulate& it) {
  if (it.in_range) {
    return std::nullopt;
  }
  for (int dimension = 0; dimension < std::ssize(it.indices); ++dimension) {
    if (!s.ranges.proves_natural(it.indices[dimension]) ||
        !s.ranges.proves_order(it.indices[dimension], it.arrays[0]->size(dimension), 1)) {
      return std::nullopt;
    }
  }
  ir::Accumulate unchecked = it;
  unchecked.in_range = true;
  return s.bind(std::move(unchecked), s.context.variables_like(statement.results));
}

}  // namespace

std::vector<Rule> array_rules() {
  return {
      rule<merge_slices>("merge-slices"),         rule<merge_rearranges>("merge-rearranges"),
      rule<merge_reshapes>("merge-reshapes"),     rule<merge_concats>("merge-concats"),
      rule<copy_source>("copy-source"),           rule<single_row>("single-row"),
      rule<update_literal>("update-literal"),     rule<shorten_update>("shorten-update"),
      rule<split_accumulate>("split-accumulate"), rule<accumulate_in_range>("accumulate-in-range")};
}

}  // namespace raido::optimise
