#include "lsp/uri.h"

#include <charconv>

#include "check/workspace.h"
#include "support/text.h"

namespace raido::lsp {
namespace {

std::string percent_decoded(std::string_view text) {
  std::string decoded;
  while (!text.empty()) {
    unsigned char byte = 0;
    const bool is_escape = text.size() >= 3 && text[0] == '%' &&
                           std::from_chars(&text[1], &text[2] + 1, byte, 16).ptr == &text[2] + 1;
    decoded += is_escape ? static_cast<char>(byte) : text[0];
    text.remove_prefix(is_escape ? 3 : 1);
  }
  return decoded;
}

}  // namespace

std::string path_of(std::string_view uri) {
  if (!uri.starts_with("file:")) {
    return check::normalised("/dev/null/" + std::string(uri));
  }
  uri.remove_prefix(std::string_view("file:").size());
  if (uri.starts_with("//")) {
    uri.remove_prefix(std::min(uri.find('/', 2), uri.size()));
  }
  return check::normalised(percent_decoded(uri));
}

std::string file_uri(std::string_view path) {
  return "file://" + percent_encoded(path);
}

}  // namespace raido::lsp
