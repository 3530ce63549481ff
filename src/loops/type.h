#pragma once

#include "support/scalar_type.h"

namespace raido::loops {

enum class Sort : std::uint8_t {
  Nothing,  ///< What an intrinsic gives that is called only for its effect.
  Number,   ///< A scalar of any type, `bool` included.
  Vector,   ///< A scalar for each lane. A vector of `bool` is a *mask*.
  Buffer,   ///< Elements in memory.
  Text,
  Function,
  // The rest are the run-time system's, and only intrinsics look inside them.
  Block,      ///< A counted reference to an allocation. It may be null.
  Split,      ///< How a parallel loop is cut into chunks.
  Slots,      ///< Places where chunks leave their results.
  Leaf,       ///< A scalar or array that crosses the API.
  Arguments,  ///< Those of an entry point.
};

/// Where a buffer's elements are.
enum class Space : std::uint8_t {
  Host,
  Global,    ///< A GPU's main memory.
  Shared,    ///< That of one block of a GPU's threads.
  Private,   ///< That of one thread.
  Constant,  ///< A table in a GPU's program.
};

struct Type {
  Sort sort = Sort::Nothing;
  Scalar element = Scalar::Unit;
  Space space = Space::Host;
  /// Of a buffer: each element of an array has a place for every vector lane, side by side.
  bool is_interleaved = false;
  /// Of a buffer: other threads change it, so each access must reach memory.
  bool is_volatile = false;

  static constexpr Type number(Scalar element) { return {Sort::Number, element}; }
  static constexpr Type vector(Scalar element) { return {Sort::Vector, element}; }
  static constexpr Type buffer(Scalar element, Space space = Space::Host) {
    return {Sort::Buffer, element, space};
  }

  bool is_number() const { return sort == Sort::Number; }
  bool is_vector() const { return sort == Sort::Vector; }
  bool is_buffer() const { return sort == Sort::Buffer; }
  bool operator==(const Type&) const = default;
};

}  // namespace raido::loops
