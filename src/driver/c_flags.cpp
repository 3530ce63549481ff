#include "driver/c_flags.h"

#include <algorithm>
#include <cstdlib>

namespace raido::driver {
namespace {

// Vector code is ours, so the C compiler need not spend time looking for more.
constexpr const char* default_flags =
    "-O2 -march=native -std=c99 -ffp-contract=fast -fno-math-errno -fno-tree-vectorize -pipe";

Words words_in_variable(const char* variable, const char* otherwise) {
  const char* given = std::getenv(variable);
  return words_of(given != nullptr && *given != '\0' ? given : otherwise);
}

}  // namespace

Words c_program() {
  return words_in_variable("CC", "cc");
}

Words c_flags(const Words& extra) {
  return words_in_variable("CFLAGS", default_flags) + words_in_variable("RAIDO_EXTRA_CFLAGS", "") +
         extra;
}

Words emscripten_c_flags(const Words& extra) {
  return words_in_variable("CFLAGS", "-O2 -std=c99 -fno-vectorize -fno-slp-vectorize") +
         words_in_variable("RAIDO_EXTRA_CFLAGS", "") + emscripten_link_flags(extra);
}

Words emscripten_link_flags(const Words& extra) {
  return words_in_variable("EMCFLAGS", "") + extra;
}

std::optional<std::string> c_flags_warning(const Words& extra) {
  const auto is_level = [](const std::string& word) { return word.starts_with("-O"); };
  if (std::ranges::any_of(c_program() + c_flags(extra), is_level)) {
    return std::nullopt;
  }
  return "CFLAGS replaces the default flags and has no optimisation level, so the program will be "
         "slow; add -O2 to it (or -O0, if that is meant), or set RAIDO_EXTRA_CFLAGS instead, "
         "which adds to the defaults";
}

}  // namespace raido::driver
