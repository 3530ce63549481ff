// The simplifier's rules for reading arrays. A rule that looks through a fresh array, such as a
// copy, applies only to reads of single elements. A row is a view, and making it a view of another
// array would change what shares memory with what.

#include <algorithm>

#include "optimise/simplifier.h"

namespace raido::optimise {
namespace {

using ir::Index;
using ir::Op;

bool reads_element(const Statement& statement) {
  return !statement.result()->is_array();
}

Operands after_first(const Operands& indices) {
  return {indices.begin() + 1, indices.end()};
}

/// The operation that made the indexed array, if it is a `T`. Its certificates join the provenance,
/// so that a read which bypasses the operation still comes after its checks.
template <class T>
const T* source_of(Simplifier& simplifier, const Index& operation) {
  const T* source = ir::defined_by<T>(operation.array);
  if (source != nullptr) {
    simplifier.inherit_certificates(operation.array);
  }
  return source;
}

/// (alias a)[alias i]  =>  a[i], under the aliases' certificates
Operand index_alias(Simplifier& simplifier, const Statement& /*statement*/,
                    const Index& operation) {
  Operands operands = ir::joined(operation.indices, Operands{operation.array});
  bool changed = false;
  for (Operand& operand : operands) {
    if (const Operand source = simplifier.through_alias(operand)) {
      operand = source;
      changed = true;
    }
  }
  return changed ? simplifier.index(operands.back(), {operands.begin(), operands.end() - 1})
                 : nullptr;
}

/// a[i][j]  =>  a[i, j]
Operand index_row(Simplifier& simplifier, const Statement& /*statement*/, const Index& operation) {
  const auto* row = source_of<Index>(simplifier, operation);
  return row != nullptr ? simplifier.index(row->array, ir::joined(row->indices, operation.indices))
                        : nullptr;
}

/// a[i:][j]  =>  a[i + j]
Operand index_slice(Simplifier& simplifier, const Statement& /*statement*/,
                    const Index& operation) {
  const auto* slice = source_of<ir::Slice>(simplifier, operation);
  if (slice == nullptr) {
    return nullptr;
  }
  std::vector<ir::Subscript> subscripts;
  for (const Operand index : operation.indices) {
    subscripts.push_back({index});
  }
  {
    // The arithmetic on indices cannot fail, so only the read itself keeps the certificates.
    const ir::Under unchecked(simplifier,
                              ir::Provenance{.location = simplifier.provenance.location});
    subscripts = simplifier.compose(slice->subscripts, subscripts);
  }
  return simplifier.slice(slice->array, std::move(subscripts));
}

/// (transpose a)[i, j]  =>  a[j, i]
Operand index_rearrange(Simplifier& simplifier, const Statement& statement,
                        const Index& operation) {
  const auto* rearrange = source_of<ir::Rearrange>(simplifier, operation);
  if (rearrange == nullptr || !reads_element(statement)) {
    return nullptr;
  }
  Operands indices(operation.indices.size());
  for (std::size_t dimension = 0; dimension < indices.size(); ++dimension) {
    indices[rearrange->permutation[dimension]] = operation.indices[dimension];
  }
  return simplifier.index(rearrange->array, std::move(indices));
}

/// (unflatten a)[i, j]  =>  a[i * m + j],  (flatten a)[k]  =>  a[k / m, k % m]
/// The second form divides, so it applies only if that saves storing `a`: it is a pulled map, or a
/// view that would be copied as often as it is read.
Operand index_reshape(Simplifier& simplifier, const Statement& statement, const Index& operation) {
  const auto* reshape = source_of<ir::Reshape>(simplifier, operation);
  if (reshape == nullptr || !reads_element(statement)) {
    return nullptr;
  }
  const Operands& from = reshape->array->type.shape;
  const Operands& to = operation.array->type.shape;
  // The trailing dimensions that both shapes share keep their indices.
  std::size_t shared = 0;
  while (shared + 1 < std::min(from.size(), to.size()) &&
         from.rbegin()[shared] == to.rbegin()[shared]) {
    ++shared;
  }
  const OperandSpan split = OperandSpan(from).first(from.size() - shared);
  const auto is_long = [](Operand size) { return !size->is(1); };
  const auto* alias = ir::defined_by<ir::Alias>(reshape->array);
  const Operand source = alias != nullptr ? alias->value : reshape->array;
  const bool is_view = ir::defined_by<ir::Rearrange>(source) != nullptr ||
                       ir::defined_by<ir::Slice>(source) != nullptr;
  const bool saves_storing = simplifier.pulled.contains(reshape->array) ||
                             (is_view && simplifier.loops_since(operation.array) == 0);
  if (std::ranges::count_if(split, is_long) > 1 && !saves_storing) {
    return nullptr;
  }
  Operand flat = operation.indices[0];
  for (std::size_t dimension = 1; dimension < to.size() - shared; ++dimension) {
    flat = simplifier.plus(simplifier.times(flat, to[dimension]), operation.indices[dimension]);
  }
  Operands indices = ir::to_vector(OperandSpan(operation.indices).last(shared));
  for (std::size_t dimension = split.size(); dimension-- > 0;) {
    const bool is_outermost = std::ranges::none_of(split.first(dimension), is_long);
    indices.insert(indices.begin(),
                   is_outermost ? flat : simplifier.op(Op::Rem, {flat, split[dimension]}));
    flat = is_outermost ? simplifier.i64(0) : simplifier.op(Op::Quot, {flat, split[dimension]});
  }
  return simplifier.index(reshape->array, std::move(indices));
}

/// (copy a)[i]  =>  a[i], if a has not been consumed
Operand index_copy(Simplifier& simplifier, const Statement& statement, const Index& operation) {
  const auto* copy = source_of<ir::Copy>(simplifier, operation);
  return copy != nullptr && !copy->manifest && reads_element(statement) &&
                 !simplifier.ownership.is_consumed(copy->array)
             ? simplifier.index(copy->array, operation.indices)
             : nullptr;
}

/// [x, y, z][1]  =>  y
Operand index_literal(Simplifier& simplifier, const Statement& statement, const Index& operation) {
  const auto* literal = source_of<ir::ArrayLiteral>(simplifier, operation);
  const Operand index =
      literal != nullptr && literal->rows.size() == 1 ? simplifier.i64(0) : operation.indices[0];
  if (literal == nullptr || !reads_element(statement) || !index->is_constant() ||
      index->constant.bits >= literal->rows.size()) {
    return nullptr;
  }
  const Operand row = literal->rows[index->constant.bits];
  return simplifier.ownership.is_consumed(row)
             ? nullptr
             : simplifier.index(row, after_first(operation.indices));
}

/// (a ++ b)[i]  =>  a[i] where i < length a, or b[i - length a] where length a <= i
Operand index_concat(Simplifier& simplifier, const Statement& statement, const Index& operation) {
  const auto* concat = source_of<ir::Concat>(simplifier, operation);
  const auto is_dead = [&](Operand array) { return simplifier.ownership.is_consumed(array); };
  if (concat == nullptr || !reads_element(statement) ||
      std::ranges::any_of(concat->arrays, is_dead)) {
    return nullptr;
  }
  Operands indices = operation.indices;
  const ir::Provenance checked =
      std::exchange(simplifier.provenance, {.location = statement.location});
  for (const Operand& array : concat->arrays) {
    if (&array == &concat->arrays.back() ||
        simplifier.ranges.proves_order(indices[0], array->size(), 1)) {
      simplifier.provenance = checked;
      return simplifier.index(array, indices);
    }
    if (!simplifier.ranges.proves_order(array->size(), indices[0])) {
      break;
    }
    indices[0] = simplifier.minus(indices[0], array->size());
  }
  return nullptr;
}

/// Emits a read of the arrays laid end to end, as branches.
Operand read_joined(Simplifier& simplifier, OperandSpan arrays, Operands indices) {
  const ir::Provenance checked = simplifier.provenance;
  const auto first = [&] {
    const ir::Under under(simplifier, checked);
    return Operands{simplifier.index(arrays[0], indices)};
  };
  if (arrays.size() == 1) {
    return first()[0];
  }
  return simplifier.branch(simplifier.less(indices[0], arrays[0]->size()), first, [&] {
    indices[0] = simplifier.minus(indices[0], arrays[0]->size());
    const ir::Under under(simplifier, checked);
    return Operands{read_joined(simplifier, arrays.subspan(1), indices)};
  })[0];
}

/// (a ++ b)[i]  =>  if i < length a then a[i] else b[i - length a]
/// Applies if the read runs no more often than the concatenation, which it may then make dead.
Operand index_concat_once(Simplifier& simplifier, const Statement& statement,
                          const Index& operation) {
  constexpr std::size_t most_arrays = 4;
  const auto* concat = source_of<ir::Concat>(simplifier, operation);
  const auto is_dead = [&](Operand array) { return simplifier.ownership.is_consumed(array); };
  if (concat == nullptr || !reads_element(statement) || operation.array->size()->is_constant() ||
      simplifier.loops_since(operation.array) != 0 || concat->arrays.size() > most_arrays ||
      std::ranges::any_of(concat->arrays, is_dead)) {
    return nullptr;
  }
  return read_joined(simplifier, concat->arrays, operation.indices);
}

/// (a with [i] = x)[i]  =>  x
Operand index_update(Simplifier& simplifier, const Statement& statement, const Index& operation) {
  const auto* update = source_of<ir::Update>(simplifier, operation);
  const auto same = [](const ir::Subscript& subscript, Operand index) {
    return !subscript.is_range() && subscript.start == index;
  };
  return update != nullptr && reads_element(statement) &&
                 std::ranges::equal(update->subscripts, operation.indices, same)
             ? update->value
             : nullptr;
}

/// The statements that compute one row of a map, with that row as their result.
std::optional<ir::Lambda> row_function(Operand array) {
  const auto* soac = ir::defined_by<ir::Soac>(array);
  if (soac == nullptr) {
    return std::nullopt;
  }
  for (const ir::BoundOutput& output : ir::outputs_of(*array->definition)) {
    if (output->kind == ir::OutputKind::Collect && output.results[0] == array) {
      return ir::Lambda{{soac->index}, ir::backward_slice(soac->body, {output.values[0]})};
    }
  }
  return std::nullopt;
}

/// Whether computing an element of the map again costs no more than loading it. That allows
/// `budget` cheap operations that cannot fail and `reads` reads; both are counted down.
bool is_trivial(Operand array, int& budget, int& reads) {
  constexpr std::size_t largest_body = 24;
  const auto* soac = ir::defined_by<ir::Soac>(array);
  const std::optional<ir::Lambda> row =
      soac != nullptr && soac->body.statements.size() <= largest_body ? row_function(array)
                                                                      : std::nullopt;
  return row && std::ranges::all_of(row->body.statements, [&](const Statement* statement) {
           if (statement->is<ir::Soac>()) {
             return statement->results == row->body.results &&
                    is_trivial(statement->result(), budget, reads);
           }
           if (const auto* primitive = statement->as<ir::Primitive>()) {
             return --budget >= 0 && !ir::is_division(primitive->op) && primitive->op != Op::Sqrt &&
                    !is_expensive(*statement);
           }
           return statement->is<ir::Alias>() || (statement->is<Index>() && --reads >= 0);
         });
}

bool reads_consumed_array(const Simplifier& simplifier, const ir::Body& body) {
  return std::ranges::any_of(ir::free_variables(body),
                             [&](Operand free) { return simplifier.ownership.is_consumed(free); });
}

/// Emits the row at `index` of each result of a pulled map. They come from one copy of its body,
/// since they may share work.
Operands pull_rows(Simplifier& simplifier, const Statement& map, Operand index) {
  const ir::Soac& soac = *map.as<ir::Soac>();
  const Operand newest = simplifier.context.variable({Scalar::Unit});
  Operands rows = Walk(simplifier).inline_lambda({{soac.index}, soac.body}, Operands{index});
  simplifier.note_fusion(map);
  // If a row is itself a map that was just emitted, the remaining indices must pull that too.
  for (const Operand row : rows) {
    const auto* alias = ir::defined_by<ir::Alias>(row);
    if (row->is_array() && row->id > newest->id) {
      simplifier.pulled.insert(alias != nullptr ? alias->value : row);
    }
  }
  return rows;
}

/// (map f xs)[i]  =>  f xs[i], if fusion has chosen to pull the map
Operand index_pulled(Simplifier& simplifier, const Statement& statement, const Index& operation) {
  const auto* soac = ir::defined_by<ir::Soac>(operation.array);
  if (soac == nullptr || !simplifier.pulled.contains(operation.array) || !ir::is_map(*soac) ||
      !reads_element(statement)) {
    return nullptr;
  }
  const Statement& map = *operation.array->definition;
  const Operand index = operation.indices[0];
  simplifier.inherit_certificates(operation.array);
  if (simplifier.pulled_rows(map, index).empty() && !reads_consumed_array(simplifier, soac->body)) {
    Operands rows = pull_rows(simplifier, map, index);
    simplifier.pulled_rows(map, index) = std::move(rows);
  }
  const Operands rows = simplifier.pulled_rows(map, index);
  return rows.empty() ? nullptr
                      : simplifier.index(rows[ir::position_of(operation.array, map.results)],
                                         after_first(operation.indices));
}

/// (map f xs)[i]  =>  f xs[i], if the map is trivial
/// Float arithmetic is not repeated for an array whose elements are read many times.
Operand index_map(Simplifier& simplifier, const Statement& statement, const Index& operation) {
  int budget = 4;
  int reads = 1;
  if (!reads_element(statement) || !is_trivial(operation.array, budget, reads)) {
    return nullptr;
  }
  const auto computes_floats = [](const Statement& each) {
    return each.is<ir::Primitive>() && is_float(each.result()->element());
  };
  const ir::Lambda row = *row_function(operation.array);
  const bool is_read_repeatedly = simplifier.loops_since(operation.array) > operation.array->rank();
  if (reads_consumed_array(simplifier, row.body) ||
      (is_read_repeatedly && ir::contains(row.body, computes_floats))) {
    return nullptr;
  }
  simplifier.inherit_certificates(operation.array);
  const Operand value =
      Walk(simplifier).inline_lambda(row, OperandSpan(operation.indices).first(1))[0];
  return simplifier.index(value, after_first(operation.indices));
}

}  // namespace

std::vector<Rule> index_rules() {
  return {rule<index_alias>("index-alias"),
          rule<index_row>("index-row"),
          rule<index_slice>("index-slice"),
          rule<index_rearrange>("index-rearrange"),
          rule<index_reshape>("index-reshape"),
          rule<index_copy>("index-copy"),
          rule<index_literal>("index-literal", RuleBook::Planned),
          rule<index_concat>("index-concat"),
          rule<index_concat_once>("index-concat-once", RuleBook::Full),
          rule<index_update>("index-update"),
          rule<index_pulled>("index-pulled"),
          rule<index_map>("index-map")};
}

}  // namespace raido::optimise
