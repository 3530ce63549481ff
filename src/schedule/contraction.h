#pragma once

// The one recogniser of nests like a matrix product, for processors and GPUs.

#include <array>
#include <optional>

#include "schedule/flow.h"

namespace raido::schedule {

/// Two maps around a reduction, for any types and operators:
///
///     map (\row -> map (\column -> reduce op neutral (map (\k -> f (g row k) (h column k)) ...
///
/// The reduction's body is sorted by the indices that it depends on. A tile of results can then
/// share `g` along its rows and `h` along its columns, and only `f` is computed for each result.
struct Contraction {
  /// The inputs of the core that depend on the row alone, or on the column alone. Those that the
  /// reduction's body computes from neither count as the row's.
  struct Side {
    Operands values;
    Operands certificates;
  };

  const Statement* rows = nullptr;
  const Statement* columns = nullptr;
  const Statement* reduction = nullptr;
  Statements prologue;        ///< What the two maps do before the reduction.
  ir::Body core;              ///< The statements of the reduction that depend on row and column.
  std::array<Side, 2> sides;  ///< The rows' and the columns'.
};

/// Gives the contraction whose outer level is `rows`, if its body ends in a map whose first SOAC
/// only reduces scalars. Each target has further conditions of its own.
std::optional<Contraction> find_contraction(const Statement& rows);

/// Whether the statement is a SOAC that only reduces scalars.
bool is_scalar_reduction(const Statement& statement);

/// Whether a SOAC's width and operators use only constants and the `outside` variables.
bool is_fixed_by(const ir::Soac& soac, const ir::OperandSet& outside);

/// Whether the statement is cheap, and makes no array, so that it may be repeated.
bool is_light(const Statement* statement);

}  // namespace raido::schedule
