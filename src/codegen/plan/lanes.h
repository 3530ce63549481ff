#pragma once

#include "codegen/plan/interior.h"

namespace raido::codegen {

/// How a scalar, or the address of an array, differs between neighbouring iterations. Only
/// `Uniform` is a promise; the others are what the cost model expects.
enum class Spread : std::uint8_t { Uniform, Consecutive, Spaced, Strided, Scattered };

/// The greatest constant stride that counts as `Spaced`, and is loaded by shuffling whole vectors.
constexpr int widest_spacing = 4;

/// Whether the product of the factors is a constant of at most `widest_spacing`.
bool is_close(ir::OperandSpan factors, const Flow& flow);

/// Whether the output reduces arrays in such a way that each lane can have its own total.
bool folds_rows_in_lanes(const ir::Output& output);

/// Rows of an outer array, one to a lane, that the body walks through. They are transposed into a
/// local array first, which turns a gather for each element into a plain load.
struct StagedRows {
  ir::Operand array;
  ir::Operands leading;  ///< The indices before the SOAC's own.
};

/// What happens when neighbouring iterations of a SOAC run together, one in each vector lane.
/// Arrays that the body makes are interleaved: each element has a value for every lane.
struct Lanes {
  std::string_view obstacle;  ///< Why they cannot, if they cannot.
  ir::OperandMap<Spread> spreads;
  /// For each `Index`, `Update` and `Accumulate`, how its address is spread.
  std::unordered_map<const ir::Statement*, Spread> addresses;
  std::vector<StagedRows> staged;
  /// Inner SOACs that only combine into shared accumulators. Lanes could collide there, so each
  /// runs such a SOAC in turn.
  std::unordered_set<const ir::Statement*> taken_in_turn;

  bool has_spaced_access() const;
  Spread spread(ir::Operand operand) const;
  bool varies(ir::Operand operand) const { return spread(operand) != Spread::Uniform; }
  /// Whether lanes may leave the loop at different times.
  bool diverges(const ir::Loop& loop) const;
  /// Where in `staged` the rows are that this access reads, or -1.
  int stage_of(const ir::Index& access, ir::Operand soac_index) const;
};

/// For iterations that are all within `interior`, which may be one that knows nothing.
Lanes analyse_lanes(const ir::Statement& soac, const Flow& flow, const Interior& interior);

}  // namespace raido::codegen
