#include "syntax/cursor.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "syntax/literals.h"

namespace raido::syntax {

Cursor::Depth::Depth(Cursor& cursor, int weight) : cursor_(cursor), outer_(cursor.depth_) {
  add(weight);
}

void Cursor::Depth::add(int weight) {
  if (cursor_.depth_ + weight > deepest_nesting * links_per_level) {
    // The rest of the file is given up, since its parts would each meet the limit again.
    const Span place = cursor_.peek().span;
    cursor_.next_ = cursor_.input_.tokens.size() - 1;
    throw CompileError(
        Diagnostic{"nesting-too-deep",
                   place,
                   "this is nested too deeply",
                   {{{},
                     fmt::format("the limit is {} levels, or a chain of {} `let`s or operators",
                                 deepest_nesting, deepest_nesting * links_per_level)}}});
  }
  cursor_.depth_ += weight;
}

const Token& Cursor::peek(std::size_t ahead) const {
  return input_.tokens[std::min(next_ + ahead, input_.tokens.size() - 1)];
}

bool Cursor::at_attached(TokenKind kind, std::size_t ahead) const {
  return at(kind, ahead) && peek(ahead).is_attached;
}

const Token& Cursor::advance() {
  return input_.tokens[at(End) ? next_ : next_++];
}

bool Cursor::accept(TokenKind kind) {
  const bool found = at(kind);
  next_ += found ? 1 : 0;
  return found;
}

bool Cursor::accept_operator(std::string_view text) {
  return at_operator(text) && accept(Operator);
}

void Cursor::expect(TokenKind kind) {
  if (!accept(kind)) {
    recover(error_here(fmt::format("`{}`", spelling(kind))), kind);
    accept(kind);
  }
}

void Cursor::close(const Token& opening, TokenKind closing) {
  if (!accept(closing)) {
    recover(error_here(fmt::format("`{}`", spelling(closing)),
                       {{opening.span, fmt::format("to close this `{}`", opening.span.text())}}),
            closing);
    accept(closing);
  }
}

Span Cursor::since(Span start) const {
  const std::uint32_t end = next_ > 0 ? input_.tokens[next_ - 1].span.end : 0;
  // What is missing took no token, and lies at the end of the last.
  return {start.file, std::min(start.begin, end), end};
}

/// A hint for a syntax error that looks like a habit from another language.
std::optional<Diagnostic::Note> Cursor::advice_here() const {
  using Note = Diagnostic::Note;
  const auto was = [&](std::size_t back, TokenKind kind) {
    return next_ >= back && input_.tokens[next_ - back].kind == kind;
  };
  const Span here = peek().span;
  if (at_operator("//")) {
    return Note{{}, "a comment starts with `--`", {{here, "--"}}};
  }
  if (at_operator("/*")) {
    return Note{{}, "a comment starts with `--`"};
  }
  if (at(For) || at(While)) {
    return Note{{}, "a loop starts with its state, as in `loop sum = 0 for i < n do sum + i`"};
  }
  if (at_operator("=>")) {
    return Note{{}, "the arrow is written `->`", {{here, "->"}}};
  }
  const std::string digits =
      "a float needs digits on both sides of its point, as in `0.5` and `1.0`";
  if (at(Dot) && at_attached(Number, 1)) {
    return Note{{}, digits, {{here, "0."}}};
  }
  if (was(1, Dot) && was(2, Number)) {
    return Note{{}, digits, {{input_.tokens[next_ - 1].span, ".0"}}};
  }
  if (at(Equals) && (was(2, If) || was(2, While))) {
    return Note{{}, "to compare, write `==`", {{here, "=="}}};
  }
  return std::nullopt;
}

Diagnostic Cursor::error_here(std::string_view expected,
                              std::vector<Diagnostic::Note> notes) const {
  if (const std::optional<Diagnostic::Note> advice = advice_here()) {
    notes.push_back(*advice);
  }
  const std::string found =
      at(End) ? "the end of the file" : fmt::format("`{}`", peek().span.text());
  return {"syntax-error", peek().span, fmt::format("expected {}, but found {}", expected, found),
          std::move(notes)};
}

void Cursor::fail(std::string_view expected, std::vector<Diagnostic::Note> notes) const {
  // Making a CompileError takes time in the length of the line, and this one would not be shown.
  throw is_recovering_ ? CompileError(Diagnostic())
                       : CompileError(error_here(expected, std::move(notes)));
}

void Cursor::report(Diagnostic error) {
  // After an error in the lexer, a syntax error would most likely report the same fault again.
  if (!is_recovering_ && !has_bad_tokens_) {
    input_.errors.push_back(std::move(error));
  }
  is_recovering_ = true;
}

void Cursor::recover(Diagnostic error, TokenKind wanted) {
  report(std::move(error));
  constexpr std::array boundaries = {Comma, Let, In, Then, Else, For, While, Do, Case};
  for (int brackets = 0; !at(End) && !at_declaration_keyword(); advance()) {
    const TokenKind kind = peek().kind;
    const bool is_boundary =
        kind == wanted || closes_bracket(kind) || std::ranges::count(boundaries, kind) > 0;
    if (brackets == 0 && is_boundary) {
      return;
    }
    brackets += opens_bracket(kind) ? 1 : 0;
    brackets -= closes_bracket(kind) ? 1 : 0;
  }
}

/// These keywords occur in no expression, pattern or type.
bool Cursor::at_declaration_keyword() const {
  return at(Def) || at(Entry) || at(Type) || at(Module) || at(Open) || at(Import) || at(Local) ||
         at(Val) || at(Include);
}

Identifier Cursor::identifier(std::string_view what) {
  if (!at(Name)) {
    fail(what);
  }
  const Token& token = advance();
  return {token.name, token.span};
}

bool Cursor::at_infix_binder(std::size_t ahead) const {
  return at(Operator, ahead) || at(Backtick, ahead);
}

/// An operator, or a name between backticks.
Identifier Cursor::infix_binder() {
  const Token& first = advance();
  if (first.kind != Backtick) {
    return {first.name, first.span};
  }
  const Identifier name = identifier("the name of a function");
  close(first, Backtick);
  return name;
}

/// The name that a definition or pattern binds: `f`, `(+)` or ``(`f`)``.
Identifier Cursor::binder() {
  if (!at(LeftParenthesis) || !at_infix_binder(1)) {
    return identifier("a name");
  }
  const Token& opening = advance();
  const Identifier name = infix_binder();
  close(opening, RightParenthesis);
  return {name.name, since(opening.span)};
}

Identifier Cursor::field_name() {
  if (at(Number) && peek().span.text().find_first_not_of("0123456789") == std::string_view::npos) {
    const Span span = advance().span;
    return {raido::Name(span.text()), span};
  }
  return identifier("the name of a field");
}

Path Cursor::path(std::string_view what) {
  Depth depth(*this, 0);
  Path names = {identifier(what)};
  while (at_attached(Dot) && at(Name, 1)) {
    depth.add();
    advance();
    names.push_back(identifier(what));
  }
  return names;
}

Attribute Cursor::attribute() {
  const Token& opening = advance();
  Attribute body = attribute_body();
  close(opening, RightBracket);
  return body;
}

Attribute Cursor::attribute_body() {
  const Depth depth(*this);
  if (!at(Name) && !at(Number)) {
    fail("an attribute");
  }
  const Span start = advance().span;
  Attribute result{raido::Name(start.text())};
  if (at(LeftParenthesis)) {
    list(advance(), RightParenthesis, [&] { result.arguments.push_back(attribute_body()); });
  }
  result.span = since(start);
  return result;
}

std::vector<Attribute> Cursor::attributes() {
  std::vector<Attribute> result;
  while (at(AttributeStart)) {
    result.push_back(attribute());
  }
  return result;
}

Identifier Cursor::size_binder() {
  if (!at(LeftBracket)) {
    fail("`[`");
  }
  const Token& opening = advance();
  const Identifier name = identifier("the name of a size");
  close(opening, RightBracket);
  return name;
}

std::vector<TypeParameter> Cursor::type_parameters() {
  std::vector<TypeParameter> result;
  while (true) {
    if (at(LeftBracket)) {
      result.push_back({size_binder(), true});
    } else if (accept(Quote)) {
      const Liftedness liftedness = accept(Tilde)          ? Liftedness::SizeLifted
                                    : accept_operator("^") ? Liftedness::Lifted
                                                           : Liftedness::Unlifted;
      result.push_back({identifier("the name of a type parameter"), false, liftedness});
    } else {
      return result;
    }
  }
}

bool Cursor::at_constant(std::size_t ahead) const {
  return at(Number, ahead) || at(Character, ahead) || at(True, ahead) || at(False, ahead);
}

Constant Cursor::constant() {
  const Token& token = advance();
  if (token.kind == Number) {
    return read_number(token.span);
  }
  if (token.kind == Character) {
    return read_character(token.span);
  }
  return {.type = Scalar::Bool, .magnitude = token.kind == True ? 1U : 0U};
}

}  // namespace raido::syntax
