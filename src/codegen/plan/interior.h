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
/// a wrong one only leaves more iterations to the code for the edges.
struct Interior {
  /// `sign * index + offset` is at least `limit`, or else below it.
  struct Bound {
    int sign;
    Code offset;
    bool at_least;
    Code limit;

    bool operator==(const Bound&) const = default;
  };

  /// Their code names each variable from outside as `$n`, by its place in `inputs`.
  std::vector<Bound> bounds;
  ir::Operands inputs;
  /// Whether every limit is near an end of the range, so that few iterations are left outside.
  bool has_thin_edges = true;
  /// The operand that each of these variables equals.
  ir::OperandMap<ir::Operand> known;
  /// Results of conversions that do not change the number.
  ir::OperandSet exact;

  /// The branch that is taken, or null if that is not known.
  const ir::Body* taken(const ir::If& branch) const;
};

Interior find_interior(const ir::Statement& soac, const Flow& flow, ir::Context& context);

/// Code of a bound, with these for its inputs.
Code with_inputs(const Code& code, const Codes& inputs);

}  // namespace raido::codegen
