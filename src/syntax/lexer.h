#pragma once

// The lexer: the tokens of Futhark, and the function that splits a file into them.

#include <vector>

#include "support/error.h"
#include "support/name.h"

namespace raido::syntax {

/// The kinds from `True` on must stay in the order of `spellings` in lexer.cpp.
enum class TokenKind : std::uint8_t {
  Name,
  Constructor,
  Operator,
  Number,
  Character,
  String,
  Invalid,  ///< Text that is no token. The lexer reports it, so the parser need not.
  End,
  // Keywords
  True,
  False,
  If,
  Then,
  Else,
  Def,
  Let,
  Loop,
  In,
  Val,
  For,
  Do,
  With,
  Local,
  Open,
  Include,
  Import,
  Type,
  Entry,
  Module,
  While,
  Assert,
  Match,
  Case,
  Underscore,
  // Punctuation. The lexer takes the first that matches, so `..<` must come before `..` and `.`.
  Hole,
  Ellipsis,
  UpTo,
  DownTo,
  TwoDots,
  Coerce,
  AttributeStart,
  LeftParenthesis,
  RightParenthesis,
  LeftBracket,
  RightBracket,
  LeftBrace,
  RightBrace,
  Comma,
  Colon,
  Dot,
  Backslash,
  Backtick,
  Quote,
  Tilde,
  Question,
  // Reserved operators
  Equals,
  Arrow,
};

struct Token {
  TokenKind kind;
  bool is_attached;  ///< No space separates it from the token before.
  Span span;
  Name name;  ///< Of a name, an operator, or a constructor without its `#`.
};

struct Tokens {
  std::vector<Token> tokens;  ///< The last is `End`.
  std::vector<Span> comments;
  std::vector<Diagnostic> errors;
};

/// Splits a file into tokens, and sets its comments aside.
///
///     xs[i] + 1    =>    Name LeftBracket Name RightBracket Operator Number End
///
/// Each token records whether a space comes before it, since `xs[i]` indexes but `f [i]` passes an
/// array. Text that is no token becomes `Invalid`, and lexing goes on after it. The values of
/// literals are read later, by the functions in literals.h.
Tokens tokenise(const SourceFile& source);

bool opens_bracket(TokenKind kind);
bool closes_bracket(TokenKind kind);
bool is_keyword(TokenKind kind);

/// How a keyword or a piece of punctuation is written.
std::string_view spelling(TokenKind kind);

}  // namespace raido::syntax
