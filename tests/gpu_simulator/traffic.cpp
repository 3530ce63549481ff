#include "traffic.h"

#include <algorithm>
#include <bit>
#include <list>
#include <unordered_map>

namespace simulator::counts {
namespace {

constexpr std::size_t cached_sectors = (256 << 10) / sector_size;
constexpr std::uint32_t all_bytes = UINT32_MAX;

class Cache {
 public:
  void run(const Transfer& transfer) {
    for (const auto [number, bytes] : transfer.sectors) {
      Line& line = find(number);
      Use& use = uses_[number];
      if (transfer.reads) {
        moved_ += (bytes & ~line.known) != 0 ? 1 : 0;
        line.known |= (bytes & ~line.known) != 0 ? all_bytes : 0;
        use.read |= bytes & ~use.written;
      }
      if (transfer.writes) {
        line.known |= bytes;
        line.is_dirty = true;
        use.written |= bytes;
      }
    }
  }

  Traffic finish() {
    while (!lines_.empty()) {
      evict();
    }
    std::int64_t read = 0;
    std::int64_t written = 0;
    for (const auto& [number, use] : uses_) {
      read += std::popcount(use.read);
      written += std::popcount(use.written);
    }
    return {moved_, sectors_for(read) + sectors_for(written)};
  }

 private:
  struct Line {
    std::uintptr_t number;
    std::uint32_t known = 0;
    bool is_dirty = false;
  };
  /// The bytes of a sector that the whole launch needs from memory, and leaves there.
  struct Use {
    std::uint32_t read = 0;
    std::uint32_t written = 0;
  };

  Line& find(std::uintptr_t number) {
    if (const auto found = places_.find(number); found != places_.end()) {
      lines_.splice(lines_.begin(), lines_, found->second);
      return lines_.front();
    }
    if (lines_.size() == cached_sectors) {
      evict();
    }
    lines_.push_front({number});
    places_[number] = lines_.begin();
    return lines_.front();
  }

  /// Memory takes only whole sectors, so one that is partly written must first be read.
  void evict() {
    const Line& line = lines_.back();
    if (line.is_dirty) {
      moved_ += line.known == all_bytes ? 1 : 2;
    }
    places_.erase(line.number);
    lines_.pop_back();
  }

  std::list<Line> lines_;  ///< The latest comes first.
  std::unordered_map<std::uintptr_t, std::list<Line>::iterator> places_;
  std::unordered_map<std::uintptr_t, Use> uses_;
  std::int64_t moved_ = 0;
};

}  // namespace

void Transfer::add(std::uintptr_t address, std::size_t size) {
  for (std::uintptr_t byte = address; byte < address + size; ++byte) {
    auto sector = std::ranges::find(sectors, byte / sector_size, &Sector::number);
    if (sector == sectors.end()) {
      sector = sectors.insert(sector, {byte / sector_size, 0});
    }
    sector->bytes |= 1U << byte % sector_size;
  }
}

std::int64_t Transfer::bytes() const {
  std::int64_t count = 0;
  for (const Sector& sector : sectors) {
    count += std::popcount(sector.bytes);
  }
  return count;
}

Traffic replay(const std::vector<BlockTrace>& blocks, unsigned resident_blocks) {
  struct Resident {
    const BlockTrace* warps;
    std::size_t turn = 0;
  };
  Cache cache;
  std::vector<Resident> residents;
  for (auto next = blocks.begin(); next != blocks.end() || !residents.empty();) {
    for (; next != blocks.end() && residents.size() < resident_blocks; ++next) {
      residents.push_back({&*next});
    }
    for (Resident& block : residents) {
      bool goes_on = false;
      for (const std::vector<Transfer>& warp : *block.warps) {
        if (block.turn < warp.size()) {
          cache.run(warp[block.turn]);
          goes_on = true;
        }
      }
      block = {goes_on ? block.warps : nullptr, block.turn + 1};
    }
    std::erase_if(residents, [](const Resident& block) { return block.warps == nullptr; });
  }
  return cache.finish();
}

}  // namespace simulator::counts
