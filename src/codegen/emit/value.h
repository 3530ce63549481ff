#pragma once

#include "codegen/c/code.h"

namespace raido::codegen {

/// How a scalar, or the address of an array, is held for the lanes of vector code. Outside vector
/// code everything is `Uniform`.
enum class Form : std::uint8_t {
  Uniform,  ///< The same in every lane.
  Linear,   ///< The first lane's, and a stride.
  Varying,  ///< A vector; for an array, a vector of offsets from one address.
};

/// An IR value in C. An array is a view: an address, and a stride for each dimension.
struct Value {
  Scalar element = Scalar::Unit;
  Code text = "0";  ///< The scalar, or the address of the first element.
  Form form = Form::Uniform;
  Code across;  ///< The stride between lanes if `Linear`; an array's offsets if `Varying`.

  Codes shape;
  Codes strides;  ///< In elements.
  /// The allocation that holds the array; empty if it is static, on the stack or borrowed.
  Code block;
  /// If not empty, whether stores should go around the cache.
  Code streams;
  /// If not empty, whether other threads update this accumulator too.
  Code contended;
  /// For an array with room for every lane: the mask it was made under, under which stores need
  /// none.
  std::optional<Code> made_under;

  bool is_array() const { return !shape.empty(); }
  bool is_uniform() const { return form == Form::Uniform; }
  /// Whether the elements lie in row-major order, `unit` apart.
  bool is_dense(const Code& unit = "1") const;
  /// Whether the array is dense with each element's lanes side by side.
  bool is_interleaved() const;
};

using Values = std::vector<Value>;

/// The strides of a row-major array whose elements are `unit` apart.
Codes dense_strides(Scalar element, const Codes& shape, Code unit);

/// Saturates, so that an allocation fails rather than wraps.
Code bytes_of(Scalar element, const Codes& shape, bool interleaved = false);

}  // namespace raido::codegen
