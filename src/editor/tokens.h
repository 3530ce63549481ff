#pragma once

// Questions about the text around a cursor. They need only tokens, so broken code answers them too.

#include <optional>

#include "check/unit.h"

namespace raido::editor {

using check::Unit;
using syntax::Token;
using syntax::TokenKind;

/// The last token that starts before `offset`, or null.
const Token* token_before(const Unit& unit, std::uint32_t offset);

/// The token before this one, or null.
const Token* previous(const Unit& unit, const Token& token);

/// Whether the token before this one is of that kind.
bool follows(const Unit& unit, const Token& token, TokenKind kind);

/// The token that a span of one name starts with.
const Token& token_at(const Unit& unit, Span name);

/// The opening bracket that is still open just before `token`, in the same declaration; or null.
const Token* enclosing_bracket(const Unit& unit, const Token& token);

/// Whether this name stands for both a field and a variable, as in `{x, y}`.
bool is_punned_field(const Unit& unit, const Token& name);

bool is_in_comment(const Unit& unit, std::uint32_t offset);

}  // namespace raido::editor
