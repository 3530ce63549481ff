#include "format/highlight.h"

#include "syntax/lexer.h"

namespace raido::format {
namespace {

constexpr std::string_view keyword_colour = "\x1b[1;35m";
constexpr std::string_view literal_colour = "\x1b[32m";
constexpr std::string_view constructor_colour = "\x1b[33m";
constexpr std::string_view comment_colour = "\x1b[36m";
constexpr std::string_view no_colour = "\x1b[0m";

/// Empty for a token that stays plain.
std::string_view colour_of(syntax::TokenKind kind) {
  using enum syntax::TokenKind;
  switch (kind) {
    case Number:
    case Character:
    case String:
    case True:
    case False: return literal_colour;
    case Constructor: return constructor_colour;
    default: return kind >= If && kind <= Case ? keyword_colour : "";
  }
}

}  // namespace

std::string highlighted(const SourceFile& source) {
  const syntax::Tokens input = syntax::tokenise(source);
  std::string text;
  std::uint32_t written = 0;
  const auto paint = [&](Span span, std::string_view colour) {
    text.append(source.text().substr(written, span.begin - written));
    text.append(colour).append(span.text()).append(no_colour);
    written = span.end;
  };
  auto comment = input.comments.begin();
  for (const syntax::Token& token : input.tokens) {
    const bool is_last = token.kind == syntax::TokenKind::End;
    while (comment != input.comments.end() && (is_last || comment->begin < token.span.begin)) {
      paint(*comment++, comment_colour);
    }
    if (const std::string_view colour = colour_of(token.kind); !colour.empty()) {
      paint(token.span, colour);
    }
  }
  return text.append(source.text().substr(written));
}

}  // namespace raido::format
