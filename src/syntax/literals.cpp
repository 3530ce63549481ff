// Decodes the text of number, character and string literals.

#include "syntax/literals.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>

namespace raido::syntax {
namespace {

[[noreturn]] void malformed(Span token, std::string_view reason) {
  throw CompileError(
      Diagnostic{"malformed-literal", token, fmt::format("`{}` {}", token.text(), reason)});
}

/// The value of a hexadecimal digit. Any other character gives a value too large for every base.
int digit_value(char c) {
  if (c >= '0' && c <= '9') {
    return c - '0';
  }
  const int lower = c | 0x20;
  return lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : 99;
}

/// Removes a suffix such as `i32` from the end of `text`, and gives the type that it names. A
/// hexadecimal integer can have no float suffix, since the `f32` in `0x1f32` is three digits.
std::optional<Scalar> take_suffix(std::string& text, bool is_hex_integer) {
  const std::size_t start = text.find_last_of(is_hex_integer ? "iu" : "iuf");
  if (start == std::string::npos) {
    return std::nullopt;
  }
  const std::optional<Scalar> type = scalar_named(std::string_view(text).substr(start));
  if (type) {
    text.resize(start);
  }
  return type;
}

void read_integer(Span token, std::string_view digits, unsigned base, Constant& number) {
  if (digits.empty()) {
    malformed(token, "has no digits");
  }
  for (const char c : digits) {
    const unsigned digit = digit_value(c);
    if (digit >= base) {
      malformed(token, "is not a number; a suffix must be a type such as `i32` or `f64`");
    }
    number.exceeds_64_bits |= __builtin_mul_overflow(number.magnitude, base, &number.magnitude);
    number.exceeds_64_bits |= __builtin_add_overflow(number.magnitude, digit, &number.magnitude);
    number.real = number.real * base + digit;
  }
}

/// A numeral is subtracted if a larger one follows it, as in `0rXIV`.
void read_roman(Span token, std::string_view numerals, Constant& number) {
  constexpr std::string_view letters = "IVXLCDM";
  constexpr std::array values = {1, 5, 10, 50, 100, 500, 1000};
  if (numerals.empty() || numerals.find_first_not_of(letters) != std::string_view::npos) {
    malformed(token, "is not a Roman numeral");
  }
  int largest = 0;
  for (auto numeral = numerals.rbegin(); numeral != numerals.rend(); ++numeral) {
    const int value = values[letters.find(*numeral)];
    number.real += value < largest ? -value : value;
    largest = std::max(largest, value);
  }
  if (number.real <= 0) {
    malformed(token, "is not a Roman numeral");
  }
  number.magnitude = static_cast<std::uint64_t>(number.real);
}

void append_utf8(std::string& bytes, std::uint32_t code) {
  const int following = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  constexpr std::array leads = {0x00, 0xC0, 0xE0, 0xF0};
  bytes += static_cast<char>(leads[following] | (code >> (6 * following)));
  for (int byte = following - 1; byte >= 0; --byte) {
    bytes += static_cast<char>(0x80 | ((code >> (6 * byte)) & 0x3F));
  }
}

/// Reads what follows a backslash, and removes it from `rest`.
std::uint32_t take_escape(Span token, std::string_view& rest) {
  constexpr std::string_view letters = "abfnrtv\\'\"";
  constexpr std::string_view meanings = "\a\b\f\n\r\t\v\\'\"";
  if (const std::size_t found = letters.find(rest.front()); found != std::string_view::npos) {
    rest.remove_prefix(1);
    return meanings[found];
  }
  const int base = rest.front() == 'x' ? 16 : rest.front() == 'o' ? 8 : 10;
  rest.remove_prefix(base == 10 ? 0 : 1);
  std::uint32_t code = 0;
  const auto [end, failure] = std::from_chars(rest.begin(), rest.end(), code, base);
  if (failure != std::errc() || code > 0x10FFFF) {
    malformed(token, "has an unknown escape; write `\\\\` for a backslash");
  }
  rest.remove_prefix(end - rest.begin());
  return code;
}

}  // namespace

Constant read_number(Span token) {
  std::string text(token.text());
  std::erase(text, '_');
  const char marker = text.size() > 1 && text[0] == '0' ? static_cast<char>(text[1] | 0x20) : ' ';
  const unsigned base = marker == 'x' ? 16 : marker == 'b' ? 2 : 10;
  Constant number;
  number.is_decimal = text.find_first_of(base == 16 ? ".pP" : ".eE") != std::string::npos;
  number.type = take_suffix(text, base == 16 && !number.is_decimal);
  if (marker == 'r') {
    read_roman(token, std::string_view(text).substr(2), number);
    return number;
  }
  if (!number.is_decimal) {
    read_integer(token, std::string_view(text).substr(base == 10 ? 0 : 2), base, number);
  } else if (number.type && !is_float(*number.type)) {
    malformed(token, "has a fraction or an exponent, so it cannot have an integer suffix");
  }
  if (base != 2 || number.is_decimal) {
    char* end = nullptr;
    number.real = std::strtod(text.c_str(), &end);
    if (*end != '\0') {
      malformed(token, "is not a number; a suffix must be a type such as `i32` or `f64`");
    }
  }
  return number;
}

std::string read_string(Span token) {
  std::string_view rest = token.text().substr(1, token.text().size() - 2);
  std::string bytes;
  while (!rest.empty()) {
    const char c = rest.front();
    rest.remove_prefix(1);
    if (c == '\\') {
      append_utf8(bytes, take_escape(token, rest));
    } else {
      bytes += c;
    }
  }
  return bytes;
}

Constant read_character(Span token) {
  const std::string bytes = read_string(token);
  const auto lead = static_cast<unsigned char>(bytes[0]);
  const std::size_t length = lead < 0x80 ? 1 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
  if (bytes.size() != length) {
    malformed(token, "must hold exactly one character");
  }
  Constant character;
  character.magnitude = length == 1 ? lead : lead & (0x7F >> length);
  for (const char byte : bytes.substr(1)) {
    character.magnitude = character.magnitude << 6 | (byte & 0x3F);
  }
  character.real = static_cast<double>(character.magnitude);
  return character;
}

}  // namespace raido::syntax
