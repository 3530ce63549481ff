#include "support/text.h"

#include <fmt/format.h>
#include <regex.h>

#include <algorithm>
#include <charconv>

#include "support/error.h"

namespace raido {
namespace {

constexpr std::string_view spaces = " \t\r\n";

}  // namespace

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(spaces), text.size()));
  return text.substr(0, text.find_last_not_of(spaces) + 1);
}

std::vector<std::string> words_of(std::string_view text) {
  std::vector<std::string> words;
  while (!(text = trimmed(text)).empty()) {
    words.emplace_back(text.substr(0, text.find_first_of(spaces)));
    text.remove_prefix(words.back().size());
  }
  return words;
}

std::vector<std::string_view> lines_of(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    lines.push_back(line.substr(0, line.size() - (line.ends_with('\r') ? 1 : 0)));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
  }
  return lines;
}

std::size_t length_of_string(std::string_view text) {
  std::size_t end = 1;
  while (end < text.size() && text[end] != '"') {
    end += text[end] == '\\' ? 2 : 1;
  }
  return std::min(end + 1, text.size());
}

bool matches(const std::string& pattern, const std::string& text) {
  regex_t compiled;
  if (regcomp(&compiled, pattern.c_str(), REG_EXTENDED | REG_NOSUB) != 0) {
    throw UserError(fmt::format("`{}` is not a regular expression", pattern));
  }
  const bool found = regexec(&compiled, text.c_str(), 0, nullptr, 0) == 0;
  regfree(&compiled);
  return found;
}

std::string percent_encoded(std::string_view text) {
  std::string encoded;
  for (const char each : text) {
    const auto byte = static_cast<unsigned char>(each);
    const bool is_plain = (byte < 0x80 && std::isalnum(byte) != 0) ||
                          std::string_view("/-._~").find(each) != std::string_view::npos;
    encoded += is_plain ? std::string(1, each) : fmt::format("%{:02X}", byte);
  }
  return encoded;
}

std::int64_t whole_number(const std::string& text, std::string_view what, std::int64_t least) {
  std::int64_t number = 0;
  const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (failure != std::errc() || *end != '\0') {
    throw UserError(fmt::format("{} should be a whole number, but is `{}`", what, text));
  }
  if (number < least) {
    throw UserError(fmt::format("{} should be at least {}, but is {}", what, least, number));
  }
  return number;
}

}  // namespace raido
