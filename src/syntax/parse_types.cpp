// Parses types and patterns.

#include "syntax/parser.h"

namespace raido::syntax {

const Type* TypeParser::type() {
  const Depth depth(*this);
  const Span start = peek().span;
  if (accept(Question)) {
    auto* node = make<ExistentialType>();
    do {
      node->sizes.push_back(size_binder());
    } while (at(LeftBracket));
    expect(Dot);
    node->inner = type();
    return finish(node, start);
  }
  Identifier name;
  const syntax::Type* parameter = nullptr;
  if (at(LeftParenthesis) && at(Name, 1) && at(Colon, 2)) {
    const Token& opening = advance();
    name = identifier("a name");
    advance();
    parameter = type();
    close(opening, RightParenthesis);
  } else {
    parameter = type_term();
    if (!at(Arrow)) {
      return parameter;
    }
  }
  expect(Arrow);
  auto* node = make<FunctionType>();
  node->parameter_name = name;
  node->parameter = parameter;
  node->result = type();
  return finish(node, start);
}

/// A type with no `->` or `?[n].` outside of brackets.
const Type* TypeParser::type_term() {
  const Depth depth(*this);
  const Span start = peek().span;
  if (accept_operator("*")) {
    auto* node = make<UniqueType>();
    node->inner = type_term();
    return finish(node, start);
  }
  if (at(LeftBracket)) {
    auto* node = make<ArrayType>();
    node->size = bracketed_size();
    node->element = type_term();
    return finish(node, start);
  }
  if (at(Constructor)) {
    return sum_type();
  }
  return at(Name) ? named_type(true) : type_atom();
}

/// The size in `[n]`, or null for `[]`.
const Expression* TypeParser::bracketed_size() {
  const Token& opening = advance();
  const Expression* size = at(RightBracket) ? nullptr : size_expression();
  close(opening, RightBracket);
  return size;
}

bool TypeParser::at_type_atom() const {
  return at(Name) || at(LeftParenthesis) || at(LeftBrace);
}

const Type* TypeParser::named_type(bool takes_arguments) {
  const Span start = peek().span;
  auto* node = make<NamedType>();
  node->name = path("a type");
  while (takes_arguments && (at(LeftBracket) || at_type_atom())) {
    TypeArgument argument{.span = peek().span};
    if (at(LeftBracket)) {
      argument.size = bracketed_size();
    } else {
      argument.type = type_atom();
    }
    argument.span = since(argument.span);
    node->arguments.push_back(argument);
  }
  return finish(node, start);
}

/// One part of a constructor's payload. An element type takes no arguments here, so `#some [n]t u`
/// has the two parts `[n]t` and `u`.
const Type* TypeParser::payload_type() {
  if (!at(LeftBracket)) {
    return type_atom();
  }
  const Depth depth(*this);
  const Span start = peek().span;
  auto* node = make<ArrayType>();
  node->size = bracketed_size();
  node->element = payload_type();
  return finish(node, start);
}

const Type* TypeParser::sum_type() {
  const Span start = peek().span;
  auto* node = make<SumType>();
  do {
    if (!at(Constructor)) {
      fail("a constructor such as `#none`");
    }
    const Token& name = advance();
    auto& constructor = node->constructors.emplace_back();
    constructor.name = {name.name, name.span};
    while (at_type_atom() || at(LeftBracket)) {
      constructor.payload.push_back(payload_type());
    }
  } while (accept_operator("|"));
  return finish(node, start);
}

const Type* TypeParser::type_atom() {
  const Span start = peek().span;
  if (at(LeftBrace)) {
    auto* node = make<RecordType>();
    list(advance(), RightBrace, [&] {
      const Identifier name = field_name();
      expect(Colon);
      node->fields.push_back({name, type()});
    });
    return finish(node, start);
  }
  if (!at(LeftParenthesis)) {
    return named_type(false);
  }
  auto* tuple = make<TupleType>();
  list(advance(), RightParenthesis, [&] { tuple->elements.push_back(type()); });
  if (tuple->elements.size() != 1) {
    return finish(tuple, start);
  }
  auto* node = make<ParenthesisedType>();
  node->inner = tuple->elements.front();
  return finish(node, start);
}

const Pattern* TypeParser::pattern(bool before_arrow) {
  const Depth depth(*this);
  const Span start = peek().span;
  if (at(AttributeStart)) {
    auto* node = make<AttributedPattern>();
    node->attribute = attribute();
    node->inner = pattern(before_arrow);
    return finish(node, start);
  }
  if (!at(Constructor)) {
    return ascribed(pattern_atom(), before_arrow);
  }
  auto* node = make<ConstructorPattern>();
  node->name = advance().name;
  node->payload = pattern_atoms();
  return ascribed(finish(node, start), before_arrow);
}

/// Wraps `inner` in the `: type` that follows it, if there is one.
const Pattern* TypeParser::ascribed(const Pattern* inner, bool before_arrow) {
  if (!accept(Colon)) {
    return inner;
  }
  auto* node = make<AscriptionPattern>();
  node->inner = inner;
  node->type = before_arrow ? type_term() : type();
  return finish(node, inner->span);
}

bool TypeParser::at_pattern_atom() const {
  return at(Name) || at(Underscore) || at(LeftParenthesis) || at(LeftBrace) || at(Constructor) ||
         at_constant() || (at_operator("-") && at(Number, 1));
}

std::vector<const Pattern*> TypeParser::pattern_atoms() {
  Depth depth(*this, 0);
  std::vector<const Pattern*> patterns;
  while (at_pattern_atom()) {
    depth.add(links_per_level);
    patterns.push_back(pattern_atom());
  }
  return patterns;
}

const Pattern* TypeParser::pattern_atom() {
  const Span start = peek().span;
  if (!at_pattern_atom()) {
    fail("a pattern");
  }
  const bool is_operator = at(Backtick, 1) || (at(Operator, 1) && at(RightParenthesis, 2));
  if (at(Name) || (at(LeftParenthesis) && is_operator)) {
    auto* node = make<NamePattern>();
    node->name = binder().name;
    return finish(node, start);
  }
  if (accept(Underscore)) {
    return finish(make<WildcardPattern>(), start);
  }
  if (at(Constructor)) {
    auto* node = make<ConstructorPattern>();
    node->name = advance().name;
    return finish(node, start);
  }
  if (at(LeftBrace)) {
    return record_pattern();
  }
  if (!at(LeftParenthesis)) {
    auto* node = make<LiteralPattern>();
    const bool is_negative = accept_operator("-");
    node->value = constant();
    node->value.is_negative = is_negative;
    return finish(node, start);
  }
  auto* tuple = make<TuplePattern>();
  list(advance(), RightParenthesis, [&] { tuple->elements.push_back(pattern()); });
  if (tuple->elements.size() != 1) {
    return finish(tuple, start);
  }
  auto* node = make<ParenthesisedPattern>();
  node->inner = tuple->elements.front();
  return finish(node, start);
}

const Pattern* TypeParser::record_pattern() {
  const Span start = peek().span;
  auto* node = make<RecordPattern>();
  list(advance(), RightBrace, [&] {
    const Identifier name = field_name();
    if (accept(Equals)) {
      node->fields.push_back({name, pattern()});
      return;
    }
    auto* variable = finish(make<NamePattern>(), name.span);
    variable->name = name.name;
    node->fields.push_back({name, ascribed(variable, false)});
  });
  return finish(node, start);
}

}  // namespace raido::syntax
