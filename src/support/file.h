#pragma once

#include <string>
#include <string_view>

namespace raido {

/// Throws a UserError that names the path and the cause.
std::string read_file(const std::string& path);

/// Replaces the file whole or not at all. Throws a UserError that names the path and the cause.
void write_file(const std::string& path, std::string_view text);

}  // namespace raido
