#pragma once

#include <optional>

#include "optimise/ranges.h"

namespace raido::autodiff {

/// One index of a write in a nest of SOACs, if it is `index + offset`, as in a stencil or a
/// convolution. The offset may use the nest's other indices.
struct Shift {
  ir::Operand index;
  optimise::Linear offset;

  /// Splits `written`, given the nest's `indices` and their `widths`. The widths of all the indices
  /// in it must add up to about `size`, so that a map over that size does little needless work.
  /// `is_outside` says whether a variable is bound outside the nest.
  static std::optional<Shift> of(ir::Operand written, ir::Operand size, const ir::Operands& indices,
                                 const ir::Operands& widths,
                                 const std::function<bool(ir::Operand)>& is_outside);

  /// Emits the value of `index` that writes at `position`. `chosen` has the other indices' values.
  ir::Operand solve(ir::Builder& builder, ir::Operand position,
                    const ir::OperandMap<ir::Operand>& chosen) const;
};

}  // namespace raido::autodiff
