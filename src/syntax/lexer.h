#pragma once

#include <vector>

#include "support/error.h"
#include "support/name.h"

namespace raido::syntax {

enum class TokenKind : std::uint8_t {
  Name,
  Constructor,
  Operator,
  Number,
  Character,
  String,
  Invalid,  ///< Has been reported already.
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
  // Punctuation, with each spelling before its own prefixes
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

Tokens tokenise(const SourceFile& source);

/// How a keyword or a piece of punctuation is written.
std::string_view spelling(TokenKind kind);

}  // namespace raido::syntax
