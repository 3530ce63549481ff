#pragma once

#include "tools/server.h"

namespace raido::tools {

/// Looks for an argument that makes the entry point return false, as its `#[prop]` attribute
/// directs. If there is one, throws a UserError that shows the smallest found.
void check_property(Server& server, const std::string& entry, std::uint64_t seed);

}  // namespace raido::tools
