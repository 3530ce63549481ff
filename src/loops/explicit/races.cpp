#include "loops/explicit/races.h"

namespace raido::loops::kernels {
namespace {

bool race(const MemoryAccess& earlier, const MemoryAccess& later) {
  const bool is_ordered = earlier.block == later.block &&
                          (earlier.thread == later.thread || earlier.barriers != later.barriers);
  return !is_ordered && (earlier.kind != later.kind || later.kind == MemoryAccess::Write);
}

}  // namespace

std::optional<MemoryAccess> History::add(std::int64_t element, const MemoryAccess& access) {
  std::array<Witnesses, 3>& kinds = elements_[element];
  for (const Witnesses& kind : kinds) {
    for (const auto* earlier : {&kind.latest, &kind.latest_of_another_thread, &kind.first}) {
      if (earlier->has_value() && race(**earlier, access)) {
        return *earlier;
      }
    }
  }
  Witnesses& own = kinds.at(access.kind);
  own.first = own.first.value_or(access);
  if (own.latest && own.latest->thread != access.thread) {
    own.latest_of_another_thread = own.latest;
  }
  own.latest = access;
  return std::nullopt;
}

}  // namespace raido::loops::kernels
