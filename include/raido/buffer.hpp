#pragma once

#include "raido/detail/arguments.hpp"
#include "raido/detail/threads.hpp"

namespace raido {
namespace detail {

template <class Parameter>
struct Passed;

}  // namespace detail

/// An array that kernels write. It shares its elements with the `Array`s that it gives or is made
/// from, and a launch copies them only if one of those is still alive.
template <class T, int Rank = 1>
class Buffer {
 public:
  using value_type = T;
  static constexpr int rank = Rank;

  /// Filled with zeros, on the device.
  Buffer(const Device& device, const Extents<Rank>& shape, Location where = {}) : shape_(shape) {
    for (const detail::Slot& slot : detail::slots_of<Array<T, Rank>>()) {
      leaves_.push_back(
          detail::zero_leaf(device, slot.element, {shape.begin(), shape.end()}, where));
    }
  }

  explicit Buffer(Array<T, Rank> array)
      : shape_(array.shape()), leaves_(detail::Access::to_leaves(std::move(array))) {}

  const Extents<Rank>& shape() const { return shape_; }

  /// The elements as they are now.
  Array<T, Rank> array(Location where = {}) const {
    if (leaves_.empty()) {
      throw Error(Error::Kind::Usage, "The buffer has been moved from.", where);
    }
    return detail::Access::from_leaves<Array<T, Rank>>(leaves_);
  }

  std::vector<T> to_vector(Location where = {}) const { return array(where).to_vector(where); }

 private:
  template <class Parameter>
  friend struct detail::Passed;

  Extents<Rank> shape_;
  detail::Leaves leaves_;
};

}  // namespace raido
