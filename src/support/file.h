#pragma once

#include <string>
#include <string_view>

namespace raido {

/// Throws a UserError that names the path and the cause.
std::string read_file(const std::string& path);

/// Replaces the file whole or not at all. Throws a UserError that names the path and the cause.
void write_file(const std::string& path, std::string_view text);

/// The absolute path without symbolic links, or the path itself if there is no such file.
std::string real_path(const std::string& path);

}  // namespace raido
