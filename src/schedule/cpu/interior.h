#pragma once

#include "schedule/flow.h"

namespace raido::schedule::cpu {

/// A sum that is the same in every iteration of a SOAC. It wraps as `i64` does.
struct FixedSum {
  std::int64_t constant = 0;
  Operands added;
  Operands subtracted;

  bool is_constant() const { return added.empty() && subtracted.empty(); }
  FixedSum operator+(const FixedSum& other) const;
  FixedSum operator-() const;
  bool operator==(const FixedSum&) const = default;
};

/// `sign * index + offset`
struct Affine {
  int sign = 1;
  FixedSum offset;
  bool operator==(const Affine&) const = default;
};

/// The iterations of a SOAC that are away from its edges. There the tests of the index against
/// fixed limits are decided, and clamping or wrapping it changes nothing:
///
///     if i == 0 || i == n - 1 then x[i] else x[max 0 (i - 1)] + x[(i + 1) % n]
///
/// is `x[i - 1] + x[i + 1]` for `1 <= i < n - 1`. Which side of a limit is the inside is a guess;
/// a wrong one only leaves more iterations to the code for the edges.
struct InteriorFacts {
  /// In the interior, `value` is at least `limit`, or else below it.
  struct Bound {
    Affine value;
    bool at_least;
    FixedSum limit;
    bool operator==(const Bound&) const = default;
  };

  std::vector<Bound> bounds;
  /// Whether every limit is near an end of the range, so that few iterations are left outside.
  bool has_thin_edges = true;
  /// The operand that each of these variables equals in the interior.
  ir::OperandMap<Operand> known;
  /// The results of conversions to wider types, with the values that they have in the interior.
  ir::OperandMap<Affine> widened;

  /// The side that the branch takes in the interior, or null if that is not known.
  const ir::Body* taken(const ir::If& branch) const;
};

/// The operands in the facts' sums are bound outside the SOAC, or computed inside it from such
/// operands, by scalar operations that cannot fail.
InteriorFacts find_interior(const Statement& soac, const Flow& flow, ir::Context& context);

}  // namespace raido::schedule::cpu
