#pragma once

#include <cstdint>
#include <functional>

#include "loops/expression.h"

namespace raido::loops::kernels {

/// The least and greatest values that an integer may have.
struct Range {
  std::int64_t least = INT64_MIN;
  std::int64_t most = INT64_MAX;

  bool is_natural() const { return least >= 0; }
};

/// Whether ranges can describe the type's values, which those of `u64` exceed.
bool has_ranges(Scalar type);

Range range_of_type(Scalar type);

/// `of_variable` gives what is known of a variable.
Range range_of(Expression integer, const std::function<Range(Expression)>& of_variable);

}  // namespace raido::loops::kernels
