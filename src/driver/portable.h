#pragma once

#include "driver/c_compiler.h"

namespace raido::driver {

/// Makes an executable that runs on any processor of the C compiler's architecture. On x86-64 it
/// holds the program and the run-time system once for each level, and picks one when it starts. So
/// nothing is dispatched afterwards, and each level has the vectors and data layout that suit it.
void build_portable(const api::Generated& generated, const std::string& source,
                    const std::string& output, COptions options);

}  // namespace raido::driver
