#pragma once

#include "loops/lower/lowering.h"

namespace raido::loops {

/// Calls `emit_loop`, which lowers a SOAC or a counted loop. Checks, loads and divisions that are
/// the same in every iteration could not be hoisted in the core IR, where the loop may be empty. On
/// a processor they come first here, under the condition that the loop `runs`.
void with_invariants_ahead(Lowering& lowering, const ir::Statement& loop, Expression runs,
                           const Builder::Emit& emit_loop);

}  // namespace raido::loops
