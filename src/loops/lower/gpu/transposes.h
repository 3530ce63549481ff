#pragma once

// Neighbouring threads should touch neighbouring memory. Where the arrays do not lie that way, they
// are transposed through tiles in shared memory.

#include "loops/lower/gpu/host.h"

namespace raido::loops::gpu {

/// Copies between two views of any strides.
void copy_strided(Lowering& lowering, Host& host, const Value& to, const Value& from);

/// Room for an array with one of its dimensions moved innermost, if a condition holds.
struct Columns {
  Columns(Lowering& lowering, const Value& array, int dimension, Expression condition);

  Value moved;   ///< It may be used only if the condition holds.
  Value chosen;  ///< That, or else the array itself.
};

}  // namespace raido::loops::gpu
