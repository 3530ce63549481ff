#pragma once

#include <optional>

#include "codegen/plan/lanes.h"

namespace raido::codegen {

/// A nest like that of a matrix product, for any types and operators:
///
///     map (\row -> map (\column -> reduce op neutral (map (\k -> f row k (g column k)) ...
///
/// What depends on the column but not the row, here `g column k`, is computed once for a panel of
/// columns and packed. A tile of rows and columns then keeps its accumulators in registers.
struct Contraction {
  const ir::Statement* columns;
  const ir::Statement* reduction;
  /// Gives the values to pack, from the column and `k`.
  ir::Body packing;
  /// Gives the values to reduce, from the row, the column, `k` and the packed values.
  ir::Body kernel;
  /// Gives the elements, from the row, the column and the reduction's results.
  ir::Body finish;
};

std::optional<Contraction> find_contraction(const ir::Statement& rows);

/// A SOAC whose iterations each reduce a column of an array:
///
///     map (\column -> reduce op neutral (map (\k -> f xs[k, column]) ...
///
/// The loops are interchanged for a block of columns, so that memory is read along its rows.
struct ColumnFold {
  const ir::Statement* reduction;
  /// Gives the values to reduce, from the column and `k`.
  ir::Body kernel;
};

std::optional<ColumnFold> find_column_fold(const ir::Statement& columns, const Lanes& lanes);

}  // namespace raido::codegen
