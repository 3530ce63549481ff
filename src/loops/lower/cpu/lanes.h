#pragma once

#include "loops/lower/cpu/sweep.h"

namespace raido::loops::cpu {

/// Emits a sweep as an `Independent` loop, for the vectoriser.
void lower_in_lanes(Lowering& lowering, Processor& site, const Sweep& sweep);

}  // namespace raido::loops::cpu
