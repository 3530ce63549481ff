#pragma once

// Recognises the nests that a kernel computes in tiles of shared memory.

#include "schedule/contraction.h"

namespace raido::schedule::gpu {

/// The contraction whose outer level is `rows`, if a kernel can tile it. The caller must check that
/// the reduction's width is the same throughout the nest.
std::optional<Contraction> find_tileable(const Statement& rows);

/// The same for the last two of a kernel's levels, with that check.
std::optional<Contraction> find_tileable(const Statements& levels);

/// Reads of a nest of maps that run along memory with an outer level, not the last:
///
///     tabulate_2d n m (\i j -> a[j, i] + b[i, j])
struct TransposedReads {
  Statements reads;
  std::size_t across = 0;  ///< The level that runs along their memory.
};

TransposedReads find_transposed_reads(const Statements& levels, const Flow& flow);

}  // namespace raido::schedule::gpu
