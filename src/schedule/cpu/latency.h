#pragma once

#include "schedule/cpu/lanes.h"

namespace raido::schedule::cpu {

/// Whether a gang of the SOAC would spend much of its time waiting, because each trip of its
/// innermost loops needs a result of the trip before, or its body is one long chain of operations.
/// A second gang can then run in those gaps.
bool waits_for_itself(const ir::Soac& soac, const Lanes& lanes, const target::Processor& processor);

}  // namespace raido::schedule::cpu
