// Finds the expressions in the text of a `:format`.

#include "debug/templates.h"

#include "support/error.h"
#include "support/text.h"

namespace raido::debug {
namespace {

/// The position of the brace that closes the one that the text starts with.
std::size_t closing_brace(std::string_view text) {
  int depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::string_view rest = text.substr(at);
    if (rest.starts_with("'{'") || rest.starts_with("'}'") || rest.starts_with("'\"'")) {
      at += 2;
    } else if (rest[0] == '"') {
      at += length_of_string(rest) - 1;
    } else if (rest[0] == '{') {
      ++depth;
    } else if (rest[0] == '}' && --depth == 0) {
      return at;
    }
  }
  throw UserError("a `{` is never closed");
}

}  // namespace

std::string fill_template(std::string_view text,
                          const std::function<std::string(const std::string&)>& evaluate) {
  std::string filled;
  for (auto open = text.find('{'); open != std::string_view::npos; open = text.find('{')) {
    const std::size_t length = closing_brace(text.substr(open));
    filled += text.substr(0, open);
    filled += evaluate(std::string(text.substr(open + 1, length - 1)));
    text.remove_prefix(open + length + 1);
  }
  return filled.append(text);
}

}  // namespace raido::debug
