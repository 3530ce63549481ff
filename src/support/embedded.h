#pragma once

#include <optional>
#include <string_view>
#include <vector>

namespace raido {

/// A file of `prelude/`, `library/`, `runtime/` or `web/`, carried inside the executable.
struct EmbeddedFile {
  std::string_view path;  ///< From the project's root, such as `prelude/array.fut`.
  std::string_view text;
};

const std::vector<EmbeddedFile>& embedded_files();

inline std::optional<std::string_view> find_embedded_file(std::string_view path) {
  for (const EmbeddedFile& file : embedded_files()) {
    if (file.path == path) {
      return file.text;
    }
  }
  return std::nullopt;
}

}  // namespace raido
