#include "support/arena.h"

#include <algorithm>

namespace raido {

Arena::~Arena() {
  for (auto [object, destroy] : destructors_) {
    destroy(object);
  }
}

void* Arena::allocate(std::size_t size) {
  constexpr std::size_t alignment = alignof(std::max_align_t);
  constexpr std::size_t block_size = std::size_t{64} * 1024;
  size = (size + alignment - 1) / alignment * alignment;
  if (size > room_) {
    room_ = std::max(size, block_size);
    next_ = blocks_.emplace_back(std::make_unique_for_overwrite<std::byte[]>(room_)).get();
  }
  room_ -= size;
  return std::exchange(next_, next_ + size);
}

}  // namespace raido
