#pragma once

// Pieces of C text.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "ir/scalar.h"

namespace raido::print {

using Code = std::string;
using Codes = std::vector<Code>;

Code literal(ir::Constant constant);
/// Any bytes, as a string literal.
Code string_literal(std::string_view text);
/// Any text, made safe to stand after `//`, on as many lines as it has.
std::string commented(std::string_view text);
Code comma_separated(const Codes& codes);
bool is_identifier(std::string_view text);
/// The text with each byte that an identifier cannot have spelled in hexadecimal.
std::string as_identifier(std::string_view text);

/// `rd_f32`
std::string scalar_type(Scalar type);
/// `RD_F32`
std::string element_enumerator(Scalar type);

}  // namespace raido::print
