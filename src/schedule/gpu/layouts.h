#pragma once

#include "schedule/flow.h"

namespace raido::schedule::gpu {

/// The results of a nest of maps that are written by columns if its plan says so: those whose rows,
/// below the nest's levels, may be long.
Operands results_with_long_rows(const Statements& levels);

}  // namespace raido::schedule::gpu
