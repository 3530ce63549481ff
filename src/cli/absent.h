#pragma once

#include <string>
#include <string_view>

namespace raido::cli {

/// What to say of a name that is no command of ours, but may be one of Futhark's.
std::string explain_absence(std::string_view name);

}  // namespace raido::cli
