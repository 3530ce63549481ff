#pragma once

#include "codegen/gpu/emitter.h"

namespace raido::codegen::gpu {

/// A nest of maps around a reduction, such as a matrix product, whose body combines values that
/// depend on the row with values that depend on the column. A block computes a tile of results,
/// several in each thread's registers, and loads each such value once, into shared memory.
class Tiling {
 public:
  /// Runs the nest's outer levels at some indices, and gives the places of the last one's results.
  using Enter = std::function<Values(const Codes& indices)>;

  Tiling(Emitter& emitter, const std::vector<const Statement*>& levels, Codes widths, Enter enter);

  bool applies() const { return !sides_[0].values.empty() && !sides_[1].values.empty(); }
  /// Whether the sizes fill enough of the tiles, for the host to decide.
  Code pays() const;
  void emit();

 private:
  /// The rows' or the columns' values.
  struct Side {
    ir::Operands values;
    Codes shared;
    Code first;  ///< Of the current tile.
  };

  void plan(const ir::Soac& rows);
  Codes indices(const Code& row, const Code& column) const;
  void load(int side, const Code& first_step);
  void for_each_register(
      const std::function<void(const Code& row, const Code& column, const Values& sums)>& contents);
  void multiply(const Code& step);
  void store();

  Emitter& emitter_;
  Writer& out_;
  const Statement& last_;
  Codes widths_;
  Enter enter_;
  const Statement* reduction_ = nullptr;
  ir::Body core_;  ///< What depends on both sides.
  Side sides_[2];
  Codes batch_;
  Codes sums_;
};

}  // namespace raido::codegen::gpu
