#pragma once

// The GLSL functions that shaders call, which are in runtime/shaders/. A shader gets only those
// that it needs, so that it asks nothing more of a device, and compiles quickly.
//
// Each paragraph of those files defines the first name in it that starts with `rd_`. A name such as
// `rd_div_i8` may also come from a *generic* paragraph, whose own name ends in a class of types: in
// order, `_narrow`, then `_signed`, `_unsigned` or `_float`, `_integer`, and `_any`. In that
// paragraph:
//
//     T, U               the type, and the unsigned one of its width
//     rd_f_T, rd_f_U     the function `rd_f` for those
//     BITS, BYTES        the type's width
//     FRACTION, BIAS     of a float: the bits of its fraction, and the bias of its exponent

#include "print/c_text.h"

namespace raido::print {

/// The GLSL type that holds a scalar.
std::string_view shader_type(Scalar type);

/// The definitions of the `rd_` names in the code, each after those that it uses.
Code shader_definitions(std::string_view code);

}  // namespace raido::print
