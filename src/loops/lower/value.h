#pragma once

#include "loops/expression.h"

namespace raido::loops {

/// How other threads take part in an accumulator.
struct Contention {
  Expression is_shared;  ///< If it is not null: whether they update the same array.
  /// For a histogram of which each block of a GPU may have a copy: whether it has, and the buffer
  /// of this thread's copy. That has `copy_bins` bins, `copy_spacing` apart, from the offset
  /// `copy_start` of the array on.
  Expression has_copy;
  Expression copy;
  Expression copy_start;
  Expression copy_bins;
  Expression copy_spacing;
};

/// What a variable of the core IR has become: a scalar, or a view of memory. A view with no
/// dimensions is the *place* of a scalar.
struct Value {
  Scalar element = Scalar::Unit;
  Expression scalar;  ///< Null for a view. A `unit` has none either.

  Expression buffer;
  Expression offset;
  Expressions shape;
  Expressions strides;  ///< In elements.
  /// The allocation that keeps the array alive. Null if it is static, on a stack or borrowed.
  Expression block;
  /// If the array is interleaved with those of other iterations: the variable for its lane.
  Expression lane;
  /// If it is not null: whether stores should go around the cache.
  Expression streams;
  Contention contention;

  static Value of(Expression scalar);
  /// A row-major view whose elements are `unit` apart.
  static Value dense(Expression buffer, Expression offset, Expressions shape, Expression unit = 1);

  bool is_array() const { return !shape.empty(); }
  bool is_view() const { return static_cast<bool>(buffer); }
  /// Whether the elements can be seen to lie in row-major order, `unit` apart.
  bool is_dense(Expression unit = 1) const;
  /// The distance between neighbours in the last dimension.
  Expression unit() const;

  /// The same memory in another shape, for a view that is dense with its own unit.
  Value reshaped(Expressions other) const;
  Value row(Expression index) const;
  Value row(const Expressions& indices) const;
  /// The same view, which no longer keeps its memory alive.
  Value borrowed() const;

  /// For a view: its first element. For a scalar: itself.
  Expression first() const { return is_view() ? loops::element(buffer, offset) : scalar; }
  /// The buffer that starts at the view's first element.
  Expression start() const { return window(buffer, offset); }
};

using Values = std::vector<Value>;

}  // namespace raido::loops
