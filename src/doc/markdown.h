#pragma once

#include <functional>

#include "doc/links.h"

namespace raido::doc {

/// The text with a character reference for each character that means something to HTML.
std::string escaped(std::string_view text);

/// Gives the address for a mention of a name, or an empty one to leave it plain.
using Linker = std::function<std::string(const Links::Mention&)>;

/// Renders the text of a doc comment, which is GitHub's Markdown. HTML in it is shown as text, and
/// an image becomes a link, so a page runs and fetches nothing that a comment says.
std::string html_of(std::string_view documentation, const Linker& link);

/// The same as Markdown, for an editor to show.
std::string markdown_of(std::string_view documentation);

/// The words of its first paragraph.
std::string summary_of(std::string_view documentation);

}  // namespace raido::doc
