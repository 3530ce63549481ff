#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace raido {

using Words = std::vector<std::string>;

inline Words operator+(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

std::string_view trimmed(std::string_view text);

/// The parts between white space.
Words words_of(std::string_view text);

/// Without their endings.
std::vector<std::string_view> lines_of(std::string_view text);

/// The length of the string literal that `text` starts with, with its quotes; or of all the text,
/// if the literal is never closed.
std::size_t length_of_string(std::string_view text);

/// Whether a POSIX extended regular expression matches somewhere. A dot matches a newline too.
bool matches(const std::string& pattern, const std::string& text);

/// The text with `%XX` for each byte that is not a letter, a digit or one of `/-._~`.
std::string percent_encoded(std::string_view text);

/// Throws a UserError that names `what` unless `text` is a whole number of at least `least`.
std::int64_t whole_number(const std::string& text, std::string_view what, std::int64_t least);

}  // namespace raido
