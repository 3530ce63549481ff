#pragma once

// C text for the vector operations of runtime/simd/simd.h.

#include "print/c_text.h"

namespace raido::print {

/// `rd_vf32`
std::string vector_type(Scalar type);

/// A call of `rd_v<name>_<type>`, for an operation that ignores signs and narrow widths.
Code vector_call(std::string_view name, Scalar type, const Codes& arguments);

/// A call of `rd_v<name>_<type>` that moves elements to or from memory, where they may be narrow.
Code memory_call(std::string_view name, Scalar type, const Codes& arguments);
/// What `memory_call` loaded, as a vector of the type, and a vector as it is to be stored.
Code from_memory(Scalar type, const Code& loaded);
Code to_memory(Scalar type, const Code& vector);

/// A division of integers of at most 32 bits by a number above 0.
Code division_by_constant(ir::Op op, Scalar type, const Code& dividend, std::int64_t divisor);

/// For an operation that has a vector form.
Code vector_operation(ir::Op op, Scalar operand, Scalar result, Codes operands);

}  // namespace raido::print
