#pragma once

#include "parallel/gpu/nests.h"

namespace raido::parallel::gpu {

/// Emits SOACs that expose as much as they can of the regular parallelism nested in this one, and
/// gives its results.
Operands flatten(ir::Builder& builder, const Statement& soac);

/// Whether `flatten` would find parallelism inside the SOAC's own body.
bool has_regular_parallelism(const ir::Soac& soac);

}  // namespace raido::parallel::gpu
