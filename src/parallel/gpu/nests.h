#pragma once

// The shapes of SOAC that a kernel can run.

#include "ir/traverse.h"

namespace raido::parallel::gpu {

using ir::Operand;
using ir::Operands;
using ir::OperandSpan;
using ir::Statement;

/// Whether the statement is so cheap that each thread that needs it may compute it again.
bool is_repeatable(const Statement& statement);

/// Whether every output has a fixed size, and every fold is of scalars.
bool has_scalar_state(const ir::Soac& soac);

/// Whether threads can share the SOAC's iterations: it has scalar state, no prefix waits for
/// another, and it does not both scan and reduce.
bool is_segmentable(const ir::Soac& soac);

/// The variables that the SOAC binds directly: its index, accumulators and statements' results.
ir::OperandSet variables_of(const ir::Soac& soac);

/// The SOAC and those below it that one kernel can run together, outermost first. Each but the last
/// has only repeatable statements before the next, and passes on that one's results; all widths
/// are known outside.
std::vector<const Statement*> nest_of(const Statement& soac);

}  // namespace raido::parallel::gpu
