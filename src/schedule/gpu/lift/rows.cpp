#include "schedule/gpu/lift/rows.h"

#include <algorithm>

#include "ir/soacs.h"

namespace raido::schedule::gpu::lift {
namespace {

/// What an alias or a copy has the value of, or null for any other statement.
Operand repeated_value(const Statement& statement) {
  if (const auto* copy = statement.as<ir::Copy>()) {
    return copy->array;
  }
  return statement.is<ir::Alias>() ? statement.as<ir::Alias>()->value : nullptr;
}

}  // namespace

bool is_small(const ir::Type& type) {
  constexpr std::uint64_t most_elements = 64;
  std::uint64_t elements = 1;
  for (const Operand size : type.shape) {
    if (!size->is_constant() || size->constant.bits > most_elements) {
      return false;
    }
    elements = std::min(elements * size->constant.bits, most_elements + 1);
  }
  return elements <= most_elements;
}

Operands unflatten(ir::Builder& builder, Operand place, OperandSpan shape) {
  Operands indices(shape.size());
  for (std::size_t dimension = shape.size(); dimension-- > 1;) {
    const Operand size = builder.op(ir::Op::Max, {shape[dimension], builder.i64(1)});
    const Operand rest = builder.op(ir::Op::Quot, {place, size});
    indices[dimension] = builder.minus(place, builder.times(rest, size));
    place = rest;
  }
  indices[0] = place;
  return indices;
}

Operand flattened(ir::Builder& builder, Operand array) {
  if (array->rank() == 1) {
    return array;
  }
  return builder.emit(ir::Reshape{array}, {array->element(), {builder.product(array->type.shape)}});
}

// ---- Rows

void Rows::bind_packed(Operand variable, Operand flat) {
  bind(variable, {flat, segments(variable->type.shape).starts(builder), true});
}

void Rows::defer(const Statement& statement) {
  deferred_[statement.result()] = &statement;
  if (statement.is<ir::Assert>()) {
    require(statement.results);
  }
}

Operands Rows::map(const PerRow& values) {
  const Operands checks = std::exchange(unchecked_, {});
  return builder.map(count, [&](Operand row) {
    Visit visit(*this, row);
    const Operands certificates = visit.get(checks);
    Operands results = values(visit);
    const ir::Under under(builder, certificates);
    for (Operand& result : results) {
      result = builder.alias(result, result->type);
    }
    return results;
  });
}

/// Checks that are waiting run in a new scan, so that they run for empty segments too.
Segments Rows::segments(const Operands& shape) {
  Segments& described = segments_[shape];
  if (described.total != nullptr && unchecked_.empty()) {
    return described;
  }
  const Operand known_total = described.total;
  const Operand sizes = map([&](Visit& visit) {
    return Operands{builder.op(ir::Op::Max, {visit.size_of(shape), builder.i64(0)})};
  })[0];
  described =
      describe_segments(builder, count, [&](Operand row) { return builder.index(sizes, {row}); });
  described.total = known_total != nullptr ? known_total : described.total;
  return described;
}

Column Rows::tabulate(const ir::Type& type,
                      const std::function<Operand(Visit&, const Operands&)>& element) {
  const Segments all = segments(type.shape);
  const Operand flat = builder.map(all.total, [&](Operand position) {
    Visit visit(*this, all.at(builder, position));
    const Operand place = builder.minus(position, all.start(builder, visit.row));
    return Operands{element(visit, unflatten(builder, place, visit.get(type.shape)))};
  })[0];
  return {flat, all.starts(builder), true};
}

Column Rows::copy_of(Operand array) {
  return tabulate(array->type, [&](Visit& visit, const Operands& indices) {
    return builder.index(visit.get(array), indices);
  });
}

bool Rows::binds(Operand variable) const {
  return variable == index_ || columns_.contains(variable) || uniform_.contains(variable) ||
         synonyms_.contains(variable) || deferred_.contains(variable);
}

std::pair<Operand, const Rows*> Rows::resolve(Operand variable) const {
  if (!binds(variable)) {
    return parent_ != nullptr ? parent_->resolve(variable) : std::pair(variable, this);
  }
  if (const auto synonym = synonyms_.find(variable); synonym != synonyms_.end()) {
    return resolve(synonym->second);
  }
  const auto found = deferred_.find(variable);
  const bool repeats = found != deferred_.end() && found->second->certificates.empty() &&
                       repeated_value(*found->second) != nullptr;
  return repeats ? resolve(repeated_value(*found->second)) : std::pair(variable, this);
}

/// Where checks are waiting, it is the copy that runs them.
Column Rows::packed(Operand array) {
  const auto [variable, owner] = resolve(array);
  const auto found = columns_.find(variable);
  const bool is_packed = owner == this && found != columns_.end() && found->second.is_packed;
  return is_packed && unchecked_.empty() ? found->second : copy_of(array);
}

/// A column that may keep the elements where some parent has them.
Column Rows::shared_column(Operand array) {
  const auto [variable, owner] = resolve(array);
  const auto found = owner->columns_.find(variable);
  if (found == owner->columns_.end() || found->second.starts == nullptr) {
    return copy_of(array);
  }
  const Column column = found->second;
  if (owner == this) {
    return column;
  }
  const auto start = [&, owner = owner](Visit& visit) {
    return Operands{builder.index(column.starts, {visit.among(*owner).row})};
  };
  return {column.array, map(start)[0]};
}

Columns Rows::columns_of(OperandSpan values, OperandSpan models, bool must_pack) {
  const auto small_values = [&](Visit& visit) {
    Operands small;
    for (std::size_t position = 0; position < values.size(); ++position) {
      if (is_small(models[position]->type)) {
        small.push_back(builder.alias(visit.get(values[position]), models[position]->type));
      }
    }
    return small;
  };
  const bool has_small = std::ranges::any_of(models, is_small, &ir::Value::type);
  const Operands arrays = has_small ? map(small_values) : Operands();
  auto next = arrays.begin();
  Columns columns;
  for (std::size_t position = 0; position < values.size(); ++position) {
    if (is_small(models[position]->type)) {
      columns.push_back({*next++});
    } else {
      columns.push_back(must_pack ? packed(values[position]) : shared_column(values[position]));
    }
  }
  return columns;
}

// ---- Visits

Operand Visit::get(Operand variable) {
  if (!variable->is_constant() && known_.insert(variable).second) {
    const ir::Under plain(builder, ir::Provenance{.location = builder.provenance.location});
    substitute(variable, compute(variable));
  }
  return lookup(variable);
}

Operands Visit::get(OperandSpan variables) {
  Operands values;
  for (const Operand variable : variables) {
    values.push_back(get(variable));
  }
  return values;
}

Operand Visit::size_of(const Operands& shape) {
  return builder.product(get(shape));
}

Visit& Visit::among(const Rows& ancestor) {
  if (&ancestor == &rows_) {
    return *this;
  }
  if (parent_ == nullptr) {
    parent_ = std::make_unique<Visit>(*rows_.parent_, builder.index(rows_.chosen_, {row}));
  }
  return parent_->among(ancestor);
}

Operand Visit::compute(Operand variable) {
  const Rows* owner = &rows_;
  while (owner != nullptr && !owner->binds(variable)) {
    owner = owner->parent_;
  }
  if (owner != &rows_) {
    return owner != nullptr ? among(*owner).get(variable) : variable;
  }
  if (const auto column = rows_.columns_.find(variable); column != rows_.columns_.end()) {
    return read(variable, column->second);
  }
  if (const auto synonym = rows_.synonyms_.find(variable); synonym != rows_.synonyms_.end()) {
    return get(synonym->second);
  }
  if (const auto deferred = rows_.deferred_.find(variable); deferred != rows_.deferred_.end()) {
    const Statement& statement = *deferred->second;
    get(ir::free_variables(statement));
    if (const auto* copy = statement.as<ir::Copy>()) {
      const ir::Under under(builder, lookup(statement));
      return builder.alias(lookup(copy->array), lookup(variable->type));
    }
    return inline_body({{&statement}, {variable}})[0];
  }
  return variable == rows_.index_ ? row : rows_.uniform_.at(variable);
}

Operand Visit::read(Operand variable, const Column& column) {
  if (column.starts == nullptr) {
    return builder.index(column.array, {row});
  }
  const Operand start = builder.index(column.starts, {row});
  const Operand part =
      builder.slice(column.array, {{start, size_of(variable->type.shape), builder.i64(1)}});
  return variable->rank() == 1 ? part : builder.emit(ir::Reshape{part}, lookup(variable->type));
}

}  // namespace raido::schedule::gpu::lift
