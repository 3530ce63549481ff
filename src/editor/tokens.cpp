#include "editor/tokens.h"

namespace raido::editor {

const Token* token_before(const Unit& unit, std::uint32_t offset) {
  const std::vector<Token>& tokens = unit.syntax.tokens;
  const auto after = std::ranges::lower_bound(tokens.begin(), tokens.end() - 1, offset, {},
                                              [](const Token& each) { return each.span.begin; });
  return after != tokens.begin() ? &after[-1] : nullptr;
}

const Token* previous(const Unit& unit, const Token& token) {
  return &token != unit.syntax.tokens.data() ? &token - 1 : nullptr;
}

bool follows(const Unit& unit, const Token& token, TokenKind kind) {
  const Token* before = previous(unit, token);
  return before != nullptr && before->kind == kind;
}

const Token& token_at(const Unit& unit, Span name) {
  return *token_before(unit, name.begin + 1);
}

const Token* enclosing_bracket(const Unit& unit, const Token& token) {
  int closed = 0;
  for (const Token* each = previous(unit, token); each != nullptr; each = previous(unit, *each)) {
    if (each->kind == TokenKind::Def || each->kind == TokenKind::Entry) {
      break;
    }
    closed += syntax::closes_bracket(each->kind) ? 1 : 0;
    if (syntax::opens_bracket(each->kind) && closed-- == 0) {
      return each;
    }
  }
  return nullptr;
}

bool is_punned_field(const Unit& unit, const Token& name) {
  if (!follows(unit, name, TokenKind::Comma)) {
    return follows(unit, name, TokenKind::LeftBrace);
  }
  const Token* bracket = enclosing_bracket(unit, name);
  return bracket != nullptr && bracket->kind == TokenKind::LeftBrace;
}

bool is_in_comment(const Unit& unit, std::uint32_t offset) {
  const std::vector<Span>& comments = unit.syntax.comments;
  const auto after = std::ranges::lower_bound(comments, offset, {}, &Span::begin);
  return after != comments.begin() && offset <= after[-1].end;
}

}  // namespace raido::editor
