#pragma once

#include "tools/picture.h"

namespace raido::literate {

/// Shows a two-dimensional array as a picture. `i32` and `u32` are ARGB, of which alpha is ignored.
/// The rest are grey: `u8`, `bool`, and floats from 0 to 1. Throws a UserError for any other value.
tools::Picture picture_of(const tools::Value& array);

}  // namespace raido::literate
