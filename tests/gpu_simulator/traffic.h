// The model of the cache that counts.h describes.
#pragma once

#include <cstdint>
#include <vector>

namespace simulator::counts {

constexpr std::uintptr_t sector_size = 32;

inline std::int64_t sectors_for(std::int64_t bytes) {
  return (bytes + std::int64_t{sector_size} - 1) / std::int64_t{sector_size};
}

/// What one request moves.
struct Transfer {
  struct Sector {
    std::uintptr_t number;
    std::uint32_t bytes;  ///< A bit for each.
  };

  bool reads;
  bool writes;
  std::vector<Sector> sectors;

  void add(std::uintptr_t address, std::size_t size);
  std::int64_t bytes() const;
};

/// The requests of each warp of a block, in order.
using BlockTrace = std::vector<std::vector<Transfer>>;

struct Traffic {
  std::int64_t sectors = 0;
  std::int64_t least = 0;
};

Traffic replay(const std::vector<BlockTrace>& blocks, unsigned resident_blocks);

}  // namespace simulator::counts
