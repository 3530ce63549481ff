#pragma once

#include "loops/explicit/warps.h"

namespace raido::loops::kernels {

/// On a GPU, a thread goes on after it has failed, with values that may reach other threads and
/// keep any loop going. So if the code can fail, each long loop asks now and then whether something
/// has, and ends if so.
void stop_loops_after_failure(ThreadCode& code, BlockTeam& block);

}  // namespace raido::loops::kernels
