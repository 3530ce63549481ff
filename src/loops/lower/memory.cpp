#include "loops/lower/memory.h"

#include "loops/layout.h"

namespace raido::loops {
namespace {

/// The view with sizes that equal its own when the program runs, and strides made of those.
Value with_shape(Value view, const Expressions& shape) {
  if (view.is_dense(view.unit())) {
    return view.reshaped(shape);
  }
  view.shape = shape;
  return view;
}

}  // namespace

Value storage_for(Lowering& lowering, Operand variable) {
  if (const auto placed = lowering.placements.find(variable); placed != lowering.placements.end()) {
    return placed->second;
  }
  return lowering.site->allocate(variable->element(), lowering.shape_of(variable),
                                 variable->hint.text(), lowering.scope->escapes(variable));
}

Value slice(Lowering& lowering, Value array, const std::vector<ir::Subscript>& subscripts) {
  Expressions shape;
  Expressions strides;
  for (const ir::Subscript& subscript : subscripts) {
    if (subscript.is_range()) {
      // A step that is never taken can be any number, so its product with a stride must wrap.
      const Expression step = lowering.scalar(subscript.stride);
      shape.push_back(lowering.scalar(subscript.count));
      strides.push_back(is_modest(step) ? step * array.strides[0]
                                        : binary(Op::Mul, step, array.strides[0]));
    }
    array = array.row(lowering.scalar(subscript.start));
  }
  array.shape.insert(array.shape.begin(), shape.begin(), shape.end());
  array.strides.insert(array.strides.begin(), strides.begin(), strides.end());
  return array;
}

Value read(Lowering& lowering, const Value& value, std::string_view name) {
  if (value.is_array()) {
    Value named = value;
    named.offset = lowering.builder.let(name, value.offset);
    return named;
  }
  const Expression scalar = value.is_view() ? lowering.site->load(value) : value.scalar;
  return value.element == Scalar::Unit ? Value() : Value::of(lowering.builder.let(name, scalar));
}

void write(Lowering& lowering, const Value& target, const Value& value) {
  if (target.element == Scalar::Unit) {
    return;
  }
  if (target.is_array()) {
    copy(lowering, target, value);
  } else if (target.is_view()) {
    lowering.site->store(target, value.first());
  } else {
    lowering.builder.assign(target.scalar, value.first());
  }
}

void write_all(Lowering& lowering, const Values& targets, const Values& values) {
  Values next = values;
  for (Value& each : next) {
    each = targets.size() > 1 ? read(lowering, each, "next") : each;
  }
  for (std::size_t position = 0; position < targets.size(); ++position) {
    write(lowering, targets[position], next[position]);
  }
}

void copy(Lowering& lowering, const Value& to, const Value& from) {
  const bool is_there =
      to.buffer == from.buffer && to.offset == from.offset && to.strides == from.strides;
  if (to.element == Scalar::Unit || is_there) {
    return;
  }
  const Expressions& shape =
      known_count(from.shape) < known_count(to.shape) ? from.shape : to.shape;
  lowering.site->copy(with_shape(to, shape), with_shape(from, shape));
}

Value duplicate(Lowering& lowering, const Value& array) {
  Value fresh = lowering.site->allocate(array.element, array.shape, "copy", true);
  copy(lowering, fresh, array);
  return fresh;
}

Value carriable(Lowering& lowering, const Value& array) {
  return lowering.site->is_carriable(array) ? array : duplicate(lowering, array);
}

Value new_state(Lowering& lowering, const Value& initial, std::string_view name) {
  if (initial.is_array()) {
    return duplicate(lowering, initial);
  }
  return initial.element == Scalar::Unit
             ? Value()
             : Value::of(lowering.builder.declare(name, initial.first()));
}

}  // namespace raido::loops
