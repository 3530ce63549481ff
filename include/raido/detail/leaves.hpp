// Values as the library sees them: each is a list of scalars and arrays of scalars, its leaves.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "raido/device.hpp"
#include "raido/element.hpp"

namespace raido::detail {

/// The elements of an array, with a copy on each device that has needed them.
class Storage;
/// The leaves of a value that C++ does not look into, and the name of its type.
struct Sealed;

using Sizes = std::vector<std::int64_t>;

/// A scalar or a row-major array; or in a call of a typed function, a whole opaque value.
struct Leaf {
  Element element = Element::Unit;
  Sizes shape;
  std::uint64_t scalar = 0;  ///< Starts with the scalar's bytes.
  std::shared_ptr<Storage> storage;
  std::shared_ptr<Sealed> sealed;
};

using Leaves = std::vector<Leaf>;

/// The terms on which the library has a caller's memory.
enum class Hold : std::uint8_t {
  Borrowed,  ///< Until the call returns, to read.
  Given,     ///< For good, and to overwrite once no other leaf refers to it.
};

/// Keeps memory alive.
using Keeper = std::shared_ptr<const void>;

/// Throws unless an array of the shape has `count` elements.
RAIDO_EXPORT void check_shape(const Sizes& shape, std::size_t count, Location where);
RAIDO_EXPORT std::int64_t element_count(const Sizes& shape);

RAIDO_EXPORT Leaf host_leaf(Element element, Sizes shape, const void* data, Hold hold,
                            Keeper keeper = {});
/// For CUDA and HIP, where memory has addresses.
RAIDO_EXPORT Leaf gpu_leaf(Element element, Sizes shape, const Device& device,
                           std::uint64_t address, Hold hold, Keeper keeper);
/// An array on the host, whose elements the caller must write through `host_data`.
RAIDO_EXPORT Leaf new_leaf(Element element, Sizes shape);

/// The elements on the host, where they are brought if need be.
RAIDO_EXPORT void* host_data(const Leaf& leaf, Location where = {});
/// The same elements on the host, in memory that nothing else refers to.
RAIDO_EXPORT Leaf unshared_on_host(Leaf leaf, Location where = {});
/// Replaces borrowed leaves with copies.
RAIDO_EXPORT void stop_borrowing(Leaves& leaves);

RAIDO_EXPORT void place_on(const Device& device, const Leaf& leaf, Location where = {});
RAIDO_EXPORT bool is_on(const Device& device, const Leaf& leaf);
/// The address of the elements on a CUDA or HIP device, where they are brought if need be.
RAIDO_EXPORT std::uint64_t gpu_address(const Device& device, const Leaf& leaf);
/// Waits for the work of other libraries too.
RAIDO_EXPORT void wait_for_all_streams(const Device& device);

RAIDO_EXPORT const std::string& type_name(const Sealed& value);

}  // namespace raido::detail
