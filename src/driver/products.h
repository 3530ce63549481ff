#pragma once

#include "api/product.h"

namespace raido::driver {

/// Writes `output.c`, and then either `output.h` and `output.json` or, through the C compiler, the
/// executable `output`. Each file appears whole or not at all, and a C file, header or manifest
/// that no Futhark compiler wrote is never replaced, nor is a folder or a device. `CC` and `CFLAGS`
/// override the compiler and its flags.
void write_product(const api::Generated& generated, const api::Options& options,
                   const std::string& output, bool verbose = false);

bool is_same_file(const std::string& first, const std::string& second);

}  // namespace raido::driver
