#pragma once

// Neighbouring threads should touch neighbouring memory. Where the arrays do not lie that way, they
// are transposed through tiles in shared memory: as they are read, or beforehand.

#include "codegen/gpu/nest.h"

namespace raido::codegen::gpu {

/// On the host: copies between two views of any strides.
void copy_strided(Emitter& emitter, const Value& to, const Value& from);

/// The reads of a nest of maps that run along memory with an outer level, not the last.
///
///     tabulate_2d n m (\i j -> a[j, i] + b[i, j])
class TransposedReads {
 public:
  explicit TransposedReads(const Nest& nest);

  /// Whether the sizes fill enough of the tiles, for the host to decide.
  Code pays() const;
  void emit() const;

 private:
  const Nest& nest_;
  std::vector<const Statement*> reads_;
  std::size_t across_ = 0;  ///< The level that runs along their memory.
};

/// Calls `launch` for a nest in which each thread walks along a row, with those arrays stored by
/// columns. Transposes inputs before and results after, if the rows are long enough to gain.
void with_coalesced_rows(Nest& nest, const std::function<void()>& launch);

}  // namespace raido::codegen::gpu
