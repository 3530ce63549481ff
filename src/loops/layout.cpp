#include "loops/layout.h"

namespace raido::loops {
namespace {

/// Multiplies the sizes onto `first`, by `saturating` unless both factors are small constants.
Expression saturating_product(Expression first, const Expressions& shape,
                              const Intrinsic& saturating) {
  const auto is_small = [](Expression each) { return each->integer_or(-1) >> 30 == 0; };
  for (const Expression size : shape) {
    const bool is_safe = first->is(0) || (is_small(first) && is_small(size));
    first = is_safe ? first * convert(size, first->element()) : call(saturating, {first, size});
  }
  return first;
}

}  // namespace

Expressions dense_strides(const Expressions& shape, Expression unit) {
  Expressions strides(shape.size());
  for (std::size_t dimension = shape.size(); dimension-- > 0;) {
    strides[dimension] = unit;
    unit = shape[dimension] * unit;
  }
  return strides;
}

bool is_dense(const Expressions& shape, const Expressions& strides, Expression unit) {
  const Expressions dense = dense_strides(shape, unit);
  for (std::size_t dimension = 0; dimension < shape.size(); ++dimension) {
    if (!shape[dimension]->is(1) && strides[dimension] != dense[dimension]) {
      return false;
    }
  }
  return true;
}

std::int64_t known_count(const Expressions& shape) {
  return element_count(shape)->integer_or(INT64_MAX);
}

Expression bytes_of(Scalar element, const Expressions& shape) {
  const Expression size(Scalar::U64, element == Scalar::Unit ? 0 : size_in_bytes(element));
  return saturating_product(size, shape, intrinsics::bytes);
}

Expression element_count(const Expressions& shape) {
  return saturating_product(1, shape, intrinsics::elements);
}

bool is_modest(Expression number) {
  const std::int64_t value = number->integer_or(INT64_MAX);
  return value > INT32_MIN && value < INT32_MAX;
}

}  // namespace raido::loops
