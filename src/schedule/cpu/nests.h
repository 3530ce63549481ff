#pragma once

// The nests that a processor runs in another order than they are written.

#include "schedule/contraction.h"
#include "schedule/cpu/lanes.h"

namespace raido::schedule::cpu {

/// A contraction that a processor can compute in tiles.
struct Tiling {
  Contraction nest;
  /// The values that depend on the column and the step alone, and are stored for a whole panel.
  Operands packed;
  /// The rest of the reduction's body.
  ir::Body kernel;
};

std::optional<Tiling> find_tiling(const Statement& rows);

/// If each iteration of the SOAC starts by reducing a column of an array, gives that reduction:
///
///     map (\column -> reduce op neutral (map (\k -> f xs[k, column]) ...
const Statement* find_column_fold(const Statement& columns, const Lanes& lanes);

/// Emits a SOAC whose iterations write to the `arrays`, which `step` passes through. Its updates
/// overwrite.
Operands scatter_over(ir::Builder& builder, Operand width, ir::Schedule schedule,
                      const ir::Plan& plan, const Operands& arrays,
                      const std::function<Operands(Operand index, const Operands& arrays)>& step);

/// Emits the writes of one element to each of the arrays, at indices that are in range.
Operands write_elements(ir::Builder& builder, const Operands& arrays, const Operands& indices,
                        const Operands& elements);

}  // namespace raido::schedule::cpu
