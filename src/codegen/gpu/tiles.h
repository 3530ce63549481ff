#pragma once

#include <array>

#include "codegen/gpu/nest.h"

namespace raido::codegen::gpu {

/// A nest of maps around a reduction, such as a matrix product, whose body combines values that
/// depend on the row with values that depend on the column. A block computes a tile of results,
/// several in each thread's registers, and loads each such value once, into shared memory.
class Tiling {
 public:
  explicit Tiling(const Nest& nest);

  /// Whether the sizes fill enough of the tiles, for the host to decide; "0" for other nests.
  Code pays() const;
  void emit() const;

  const Nest& nest;
  const Statement* reduction = nullptr;
  ir::Body core;                      ///< What depends on both sides.
  std::array<ir::Operands, 2> sides;  ///< The rows' values and the columns'.

 private:
  void plan();
};

}  // namespace raido::codegen::gpu
