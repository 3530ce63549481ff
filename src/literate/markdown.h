#pragma once

// The pieces of Markdown that a document is made of. Each ends its last line.

#include <string>
#include <string_view>

namespace raido::literate {

/// A code block, whose fence is longer than any run of backticks in the text.
std::string fenced(std::string_view text, std::string_view language = "");

/// `![](path)`, which Pandoc also turns into a player for video and sound. The attributes, if there
/// are any, follow in Pandoc's braces.
std::string embedded(std::string_view path, std::string_view attributes = "");

}  // namespace raido::literate
