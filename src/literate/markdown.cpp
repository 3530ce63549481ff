#include "literate/markdown.h"

#include <fmt/format.h>

#include <algorithm>

namespace raido::literate {

std::string fenced(std::string_view text, std::string_view language) {
  std::size_t longest = 2;
  std::size_t run = 0;
  for (const char character : text) {
    run = character == '`' ? run + 1 : 0;
    longest = std::max(longest, run);
  }
  const std::string fence(longest + 1, '`');
  return fmt::format("{0}{1}\n{2}{3}{0}\n", fence, language, text,
                     text.ends_with('\n') ? "" : "\n");
}

std::string embedded(std::string_view path, std::string_view attributes) {
  std::string address;
  for (const unsigned char byte : path) {
    const bool is_plain = std::isalnum(byte) != 0 ||
                          std::string_view("-._/").find(static_cast<char>(byte)) != path.npos;
    address += is_plain ? std::string(1, static_cast<char>(byte)) : fmt::format("%{:02X}", byte);
  }
  return attributes.empty() ? fmt::format("![]({})\n", address)
                            : fmt::format("![]({}){{{}}}\n", address, attributes);
}

}  // namespace raido::literate
