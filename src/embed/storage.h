#pragma once

// The memory of the library's arrays. An array starts on the host or on one GPU, and gains a copy
// on each device that needs it. The copies are kept for later calls.

#include <mutex>

#include "embed/gpu.h"

namespace raido::embed {

/// One copy of an array's elements.
struct Placement {
  Gpu* gpu = nullptr;  ///< Null on the host.
  /// On the host, CUDA and HIP, these two add up to an address. On OpenCL, `buffer` is a handle.
  std::uint64_t buffer = 0;
  std::uint64_t offset = 0;
  /// Keeps the memory alive. It is shared by all arrays that lie in the same memory.
  detail::Keeper keeper;

  void* data() const { return reinterpret_cast<void*>(buffer + offset); }
};

/// The bytes of an array. Throws `std::bad_alloc` if a size is negative or the product overflows.
std::size_t bytes_of(detail::Element element, const detail::Sizes& shape);

detail::Leaf make_leaf(detail::Element element, detail::Sizes shape, Placement placement,
                       detail::Hold hold = detail::Hold::Given);

/// Leaves the elements in only one place, on this GPU or on the host, where nothing else refers to
/// them. That is a copy, unless they are there already.
void make_writable(detail::Leaf& leaf, Gpu* gpu);

}  // namespace raido::embed

class raido::detail::Storage {
 public:
  using Placement = embed::Placement;

  Storage(std::size_t bytes, Placement first, Hold hold)
      : bytes(bytes), hold(hold), first_(std::move(first)) {}

  const std::size_t bytes;
  const Hold hold;

  /// The copy on this GPU, or on the host if `gpu` is null. Gives null if there is none.
  const Placement* find(const embed::Gpu* gpu) const;
  /// As `find`, but makes the copy if there is none. The reference lasts as long as the storage
  /// does.
  const Placement& place(embed::Gpu* gpu);
  /// Makes a new copy on the host, which the storage does not keep.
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
