#pragma once

#include "api/product.h"
#include "driver/c_compiler.h"

namespace raido::driver {

struct BuildOptions : COptions {
  bool is_portable = false;  ///< See portable.h.
};

/// Writes `output.c`, and then either `output.h` and `output.json` or, through the C compiler, the
/// executable `output`. A library for WebAssembly also gets the files of emscripten.h. Each file
/// appears whole or not at all, and a source file or manifest that no Futhark compiler wrote is
/// never replaced, nor is a folder or a device.
void write_product(const api::Generated& generated, const api::Options& options,
                   const std::string& output, const BuildOptions& build = {});

bool is_same_file(const std::string& first, const std::string& second);

}  // namespace raido::driver
