#pragma once

#include <string_view>

namespace raido::lsp {

/// Speaks the Language Server Protocol on standard input and output until the client ends it, and
/// gives the exit status. Needs `run_on_large_stack`.
int serve(std::string_view version);

}  // namespace raido::lsp
