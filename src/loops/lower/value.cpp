#include "loops/lower/value.h"

#include "loops/layout.h"

namespace raido::loops {

Value Value::of(Expression scalar) {
  return scalar->element() == Scalar::Unit ? Value() : Value{scalar->element(), scalar};
}

/// An array of units may have any size, and takes no memory, so its strides are 0.
Value Value::dense(Expression buffer, Expression offset, Expressions shape, Expression unit) {
  Value view{.element = buffer->element(), .buffer = buffer, .offset = offset};
  view.strides = dense_strides(shape, view.element == Scalar::Unit ? 0 : unit);
  view.shape = std::move(shape);
  return view;
}

bool Value::is_dense(Expression unit) const {
  return element == Scalar::Unit || loops::is_dense(shape, strides, unit);
}

Expression Value::unit() const {
  return shape.back()->is(1) && is_dense() && !lane ? 1 : strides.back();
}

Value Value::reshaped(Expressions other) const {
  Value view = *this;
  view.strides = dense_strides(other, element == Scalar::Unit ? 0 : unit());
  view.shape = std::move(other);
  return view;
}

Value Value::row(Expression index) const {
  Value part = *this;
  part.offset = offset + index * strides[0];
  part.shape.erase(part.shape.begin());
  part.strides.erase(part.strides.begin());
  return part;
}

Value Value::row(const Expressions& indices) const {
  Value part = *this;
  for (const Expression index : indices) {
    part = part.row(index);
  }
  return part;
}

Value Value::borrowed() const {
  Value view = *this;
  view.block = {};
  return view;
}

}  // namespace raido::loops
