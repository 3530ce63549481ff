#include "driver/level.h"

#include "runtime/core/features.h"

namespace raido::driver {

std::string_view name_of(Level level) {
  switch (level) {
    case Level::Avx2: return "avx2";
    case Level::Avx512: return "avx512";
    default: return "baseline";
  }
}

Level best_level() {
  return all_levels.at(rd_best_level());
}

}  // namespace raido::driver
