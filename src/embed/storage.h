#pragma once

#include <mutex>

#include "embed/gpu.h"

namespace raido::embed {

/// One copy of an array's elements.
struct Placement {
  Gpu* gpu = nullptr;  ///< Null on the host.
  /// On the host or on CUDA, the two add up to an address.
  std::uint64_t buffer = 0;
  std::uint64_t offset = 0;
  /// Shared by all arrays that lie in the same memory.
  detail::Keeper keeper;

  void* data() const { return reinterpret_cast<void*>(buffer + offset); }
};

/// Throws `std::bad_alloc` if they cannot be counted.
std::size_t bytes_of(detail::Element element, const detail::Sizes& shape);

detail::Leaf make_leaf(detail::Element element, detail::Sizes shape, Placement placement,
                       detail::Hold hold = detail::Hold::Given);

}  // namespace raido::embed

class raido::detail::Storage {
 public:
  using Placement = embed::Placement;

  Storage(std::size_t bytes, Placement first, Hold hold)
      : bytes(bytes), hold(hold), first_(std::move(first)) {}

  const std::size_t bytes;
  const Hold hold;

  /// Null unless the elements are on this GPU, or for null, on the host.
  const Placement* find(const embed::Gpu* gpu) const;
  /// Copies the elements there if need be. The answer lasts as long as this does.
  const Placement& place(embed::Gpu* gpu);
  /// A new copy on the host, from where the elements were made.
  Placement fetch() const;

 private:
  Placement first_;
  mutable std::recursive_mutex mutex_;
  std::vector<std::unique_ptr<Placement>> copies_;
};

struct raido::detail::Sealed {
  std::string type_name;
  Leaves leaves;
};
