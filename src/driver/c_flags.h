#pragma once

// The C compiler and its flags, as the environment and the command line choose them.

#include <optional>

#include "support/text.h"

namespace raido::driver {

/// `CC`, or `cc`.
Words c_program();

/// `CFLAGS` or else the default flags, then `RAIDO_EXTRA_CFLAGS`, and then `extra`.
Words c_flags(const Words& extra);

/// The same for Emscripten, whose defaults name no processor. `EMCFLAGS` comes before `extra`.
Words emscripten_c_flags(const Words& extra);

/// The flags for linking with Emscripten: `EMCFLAGS`, and then `extra`.
Words emscripten_link_flags(const Words& extra);

/// What to tell a user whose `CFLAGS` has replaced the default optimisation level with none.
std::optional<std::string> c_flags_warning(const Words& extra = {});

}  // namespace raido::driver
