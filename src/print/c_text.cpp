#include "print/c_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace raido::print {

Code literal(ir::Constant constant) {
  if (constant.type == Scalar::F32 || constant.type == Scalar::F64) {
    const bool single = constant.type == Scalar::F32;
    const double number = constant.number();
    if (!std::isfinite(number)) {
      return fmt::format("{}({}){}", std::signbit(number) ? "-" : "", scalar_type(constant.type),
                         std::isnan(number) ? "NAN" : "INFINITY");
    }
    const std::string digits =
        single ? fmt::format("{}", static_cast<float>(number)) : fmt::format("{}", number);
    return digits + (digits.find_first_of(".e") == std::string::npos ? ".0" : "") +
           (single ? "f" : "");
  }
  if (constant.type == Scalar::U32 || constant.type == Scalar::U64) {
    return fmt::format("{}u", constant.bits);
  }
  return constant.integer() == INT64_MIN ? "INT64_MIN" : std::to_string(constant.integer());
}

Code string_literal(std::string_view text) {
  Code code = "\"";
  for (const unsigned char character : text) {
    if (character == '\n') {
      code += "\\n";
    } else if (character == '"' || character == '\\' || character == '?') {
      code += {'\\', static_cast<char>(character)};
    } else if (character < ' ' || character > '~') {
      code += fmt::format("\\{:03o}", character);
    } else {
      code += static_cast<char>(character);
    }
  }
  return code + '"';
}

std::string commented(std::string_view text) {
  std::string comment;
  while (!text.empty()) {
    std::string line(text.substr(0, text.find('\n')));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    std::replace_if(
        line.begin(), line.end(), [](unsigned char character) { return character < ' '; }, ' ');
    line.erase(line.find_last_not_of(' ') + 1);
    // A backslash, or its trigraph, would join the next line to the comment.
    const bool continues = line.ends_with('\\') || line.ends_with("?\?/");
    comment += fmt::format("//{}{}{}\n", line.empty() ? "" : " ", line, continues ? " ." : "");
  }
  return comment;
}

Code comma_separated(const Codes& codes) {
  return fmt::format("{}", fmt::join(codes, ", "));
}

bool is_identifier(std::string_view text) {
  return !text.empty() && std::all_of(text.begin(), text.end(), [](unsigned char character) {
    return std::isalnum(character) != 0 || character == '_';
  });
}

std::string as_identifier(std::string_view text) {
  std::string name;
  for (const char character : text) {
    name += is_identifier({&character, 1})
                ? std::string(1, character)
                : fmt::format("_{:02x}", static_cast<unsigned char>(character));
  }
  return name;
}

std::string scalar_type(Scalar type) {
  return fmt::format("rd_{}", name_of(type));
}

std::string element_enumerator(Scalar type) {
  std::string name = scalar_type(type);
  std::transform(name.begin(), name.end(), name.begin(), ::toupper);
  return name;
}

}  // namespace raido::print
