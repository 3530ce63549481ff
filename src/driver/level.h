#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace raido::driver {

/// A set of instructions that many processors have, for code that must run on other machines. Each
/// includes those before it. They are x86-64, x86-64-v3 and x86-64-v4; other architectures have
/// only the baseline.
enum class Level : std::uint8_t { Baseline, Avx2, Avx512 };

inline constexpr std::array all_levels = {Level::Baseline, Level::Avx2, Level::Avx512};

/// `baseline`, `avx2` or `avx512`.
std::string_view name_of(Level level);

/// The highest level that this processor can run. It needs no C compiler.
Level best_level();

}  // namespace raido::driver
