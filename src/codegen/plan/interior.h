#pragma once

#include "codegen/c/code.h"
#include "codegen/plan/flow.h"

namespace raido::codegen {

/// The iterations of a SOAC that are away from its edges. There the tests of the index against
/// fixed limits are decided, and clamping or wrapping it changes nothing:
///
///     if i == 0 || i == n - 1 then x[i] else x[max 0 (i - 1)] + x[(i + 1) % n]
///
/// is `x[i - 1] + x[i + 1]` for `1 <= i < n - 1`. Which side of a limit is the inside is a guess;
/// a wrong one only leaves more iterations to the general code.
struct Interior {
  /// `sign * index + offset` is at least `limit`, or else below it.
  struct Bound {
    int sign;
    Code offset;
    bool at_least;
    Code limit;

    bool operator==(const Bound&) const = default;
  };

  std::vector<Bound> bounds;
  /// The operand that each of these variables equals.
  ir::OperandMap<ir::Operand> known;
  /// Results of conversions that do not change the number.
  ir::OperandSet exact;
};

/// `text` gives the code for a constant, or a variable bound outside the SOAC.
Interior find_interior(const ir::Statement& soac, ir::Context& context,
                       const std::function<Code(ir::Operand)>& text);

}  // namespace raido::codegen
