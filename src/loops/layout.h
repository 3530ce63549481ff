#pragma once

// Arithmetic on the shapes and strides of arrays.

#include "loops/expression.h"

namespace raido::loops {

/// The strides of a row-major array whose elements are `unit` apart.
Expressions dense_strides(const Expressions& shape, Expression unit = 1);

/// Whether the strides can be seen to be those.
bool is_dense(const Expressions& shape, const Expressions& strides, Expression unit = 1);

/// The number of elements, if it is a constant of moderate size, and otherwise INT64_MAX.
std::int64_t known_count(const Expressions& shape);

/// The bytes of an array, as a `u64`. It saturates, so that an allocation fails rather than wraps.
Expression bytes_of(Scalar element, const Expressions& shape);

/// The same for the elements of an array on a GPU, as an `i64`.
Expression element_count(const Expressions& shape);

/// Whether it is a constant so small that its product with a size or stride cannot overflow.
bool is_modest(Expression number);

}  // namespace raido::loops
