#include "editor/highlight.h"

#include <optional>

#include "editor/tokens.h"

namespace raido::editor {
namespace {

Colour colour_of(Role role) {
  switch (role) {
    case Role::Function: return Colour::Function;
    case Role::Module: return Colour::Module;
    case Role::Type: return Colour::Type;
    case Role::TypeParameter: return Colour::TypeParameter;
    case Role::Signature: return Colour::Signature;
    default: return Colour::Variable;
  }
}

std::optional<Highlight> highlight(const Unit& unit, const Token& token) {
  const auto next = unit.index.first_from(token.span.begin);
  const check::Occurrence* name =
      next != unit.index.occurrences.end() && next->span == token.span ? &*next : nullptr;
  switch (token.kind) {
    case TokenKind::Name:
      if (name != nullptr) {
        return Highlight{token.span, colour_of(role_of(name->meaning)), name};
      }
      if (follows(unit, token, TokenKind::Dot) || is_punned_field(unit, token)) {
        return Highlight{token.span, Colour::Field};
      }
      return std::nullopt;
    case TokenKind::Operator: return Highlight{token.span, Colour::Operator, name};
    case TokenKind::Constructor: return Highlight{token.span, Colour::Constructor};
    case TokenKind::Number: return Highlight{token.span, Colour::Number};
    case TokenKind::Character:
    case TokenKind::String: return Highlight{token.span, Colour::String};
    default: break;
  }
  return syntax::is_keyword(token.kind) ? std::optional(Highlight{token.span, Colour::Keyword})
                                        : std::nullopt;
}

}  // namespace

std::vector<Highlight> highlights(const Unit& unit, Span range) {
  std::vector<Highlight> found;
  const Token* before = token_before(unit, range.begin);
  for (const Token* token = before != nullptr ? before + 1 : unit.syntax.tokens.data();
       token->kind != TokenKind::End && token->span.begin < range.end; ++token) {
    if (const std::optional<Highlight> coloured = highlight(unit, *token)) {
      found.push_back(*coloured);
    }
  }
  const std::vector<Span>& comments = unit.syntax.comments;
  for (auto comment = std::ranges::lower_bound(comments, range.begin, {}, &Span::begin);
       comment != comments.end() && comment->begin < range.end; ++comment) {
    const auto length =
        static_cast<std::uint32_t>(std::min(comment->text().find('\r'), comment->text().size()));
    found.push_back({{comment->file, comment->begin, comment->begin + length}, Colour::Comment});
  }
  std::ranges::sort(found, {}, [](const Highlight& each) { return each.span.begin; });
  return found;
}

}  // namespace raido::editor
