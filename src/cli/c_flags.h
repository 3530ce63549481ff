#pragma once

#include "tools/harness.h"

namespace raido::cli {

/// Warns if `CFLAGS` leaves the C unoptimised, unless the command that started this one has dealt
/// with it. Call it before starting threads, since it changes the environment.
void warn_of_c_flags(const Words& extra_flags);

/// The same, for a command that starts a compiler for each program. Those compilers stay silent, so
/// that the warning appears once, and no test takes it for one of its program's.
void warn_of_c_flags(const tools::HarnessOptions& options);

}  // namespace raido::cli
