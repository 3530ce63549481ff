#pragma once

#include "embed/tracer.h"

namespace raido::embed {

/// Consecutive runs of a flat array.
struct Segments {
  /// Checks that no length is negative.
  Segments(Tracer& tracer, Operand lengths);

  Operand lengths;  ///< As `i64`.
  Operand ends;
  Operand total;

  /// An array of `total` elements: at the first of each segment, `mark` of its number; else zero.
  Operand mark_starts(Tracer& tracer, Scalar type,
                      const std::function<Operand(Operand segment)>& mark) const;
};

/// The inclusive scan of an array of integers that are not negative.
Operand running(Tracer& tracer, Op op, Operand array);

}  // namespace raido::embed
