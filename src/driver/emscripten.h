#pragma once

// Turns generated C into WebAssembly, and wraps it in the JavaScript of `runtime/javascript/`.

#include "driver/c_compiler.h"

namespace raido::driver {

/// Compiles `output.c` to `output`, a script for Node that holds the WebAssembly.
void build_node_executable(const api::Generated& generated, const std::string& output,
                           const COptions& options);

/// Compiles `output.c` to `output.wasm`, and writes the module `output.mjs` that loads it and its
/// declarations `output.d.mts`. `prefix` begins the names of the C API.
void build_javascript_module(const api::Generated& generated, const std::string& prefix,
                             const std::string& output, const COptions& options);

}  // namespace raido::driver
