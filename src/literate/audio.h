#pragma once

#include "tools/sound.h"

namespace raido::literate {

/// Takes an array of samples, or an array of such channels, as a sound. Integers span their type's
/// range, and floats are clipped to between -1 and 1. Throws a UserError for any other value.
tools::Sound sound_of(const tools::Value& array, std::int64_t frequency);

}  // namespace raido::literate
