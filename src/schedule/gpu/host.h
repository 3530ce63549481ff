#pragma once

// What the passes over the host's code have in common.

#include "schedule/gpu/nests.h"
#include "schedule/planning.h"

namespace raido::schedule::gpu {

/// The program with each nest that the host starts replaced by what `rewrite` emits for it.
ir::Program rewrite_nests(const ir::Program& program, ir::Context& context,
                          const StatementRewrite& rewrite);

/// Whether the last of a nest's levels reduces or scans.
bool folds(const Statements& levels);

Operands widths_of(const Statements& levels);

/// Whether the statement may make arrays whose sizes are not known before it starts. Its
/// kernel may then run out of heap, and be run again with more.
bool may_grow(const Statement& statement);

}  // namespace raido::schedule::gpu
