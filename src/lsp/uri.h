#pragma once

#include <string>
#include <string_view>

namespace raido::lsp {

/// The normalised path of a `file:` URI. Any other, such as that of a buffer that was never saved,
/// gets a path that no file has.
std::string path_of(std::string_view uri);

/// The `file:` URI of an absolute path.
std::string file_uri(std::string_view path);

}  // namespace raido::lsp
