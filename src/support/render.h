#pragma once

#include "support/error.h"

namespace raido {

/// As `render`, with the escape codes of a terminal.
std::string render_in_colour(const Diagnostic& diagnostic, std::string_view severity);

}  // namespace raido
