#pragma once

// Doc comments. One starts with `-- |`, and goes on over the comments on the lines that follow.

#include <string>

#include "syntax/lexer.h"

namespace raido::syntax {

/// The last doc comment between two offsets, or an empty span.
Span documentation_between(const std::vector<Span>& comments, std::uint32_t from, std::uint32_t to);

/// The first doc comment before the file's first token, unless it stands right on top of a
/// definition, whose comment it then is.
Span file_documentation(const std::vector<Span>& comments, const Token& first);

/// The text of a doc comment, without the marks that start its lines.
std::string documentation_text(Span documentation);

}  // namespace raido::syntax
