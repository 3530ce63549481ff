#pragma once

// Finds the data races of an interpreted kernel, whose blocks run one after another.

#include <array>
#include <optional>
#include <unordered_map>

#include "support/source.h"

namespace raido::loops::kernels {

struct MemoryAccess {
  enum Kind : std::uint8_t { Read, Write, Atomic };

  Kind kind;
  std::int64_t block;
  int thread;
  std::int64_t barriers;  ///< How many the block had passed.
  Span location;
};

/// What has happened to the elements of one array.
class History {
 public:
  /// Adds an access, and gives an earlier one that it races with. Two do if different threads make
  /// them, no barrier lies between, and they are not both reads or both atomic.
  std::optional<MemoryAccess> add(std::int64_t element, const MemoryAccess& access);

 private:
  /// If any access of one kind races with a new one, then one of these does.
  struct Witnesses {
    std::optional<MemoryAccess> first;
    std::optional<MemoryAccess> latest;
    std::optional<MemoryAccess> latest_of_another_thread;
  };

  std::unordered_map<std::int64_t, std::array<Witnesses, 3>> elements_;
};

}  // namespace raido::loops::kernels
