#pragma once

#include <string>

#include "support/source.h"

namespace raido::format {

/// The text of `source`, with a terminal's escape codes around keywords, literals and comments.
std::string highlighted(const SourceFile& source);

}  // namespace raido::format
