// Lays out patterns.

#include "format/print.h"

namespace raido::format {
namespace {

void print_literal_pattern(Page& page, const syntax::LiteralPattern& pattern) {
  if (pattern.value.is_negative) {
    page.write("-");
  }
  page.write(page.original.token_before(pattern.span.end).span.text());
}

void print_parenthesised_pattern(Page& page, const syntax::ParenthesisedPattern& pattern) {
  page.write("(");
  print_aligned(page, pattern.inner);
  if (page.original.is_tall(pattern.span)) {
    page.new_line();
  }
  page.write(")");
}

/// `{x}` stays short, but `{x: t}` is spelt out as `{x = x: t}`. A numbered field cannot be, since
/// its pattern would become a literal.
void print_field_pattern(Page& page, const syntax::RecordPattern::Field& field) {
  const Span name = field.name.span;
  if (field.pattern->span == name) {
    page.write(name.text());
    return;
  }
  const bool is_short = field.pattern->span.begin == name.begin;
  const bool is_numbered = page.original.token_from(name.begin).kind == syntax::TokenKind::Number;
  const auto aligned = page.align();
  if (!is_short || !is_numbered) {
    page.write(name.text());
    page.write(" =");
    page.gap(page.original.is_tall(name.to(field.pattern->span)));
  }
  print(page, field.pattern);
}

void print_constructor_pattern(Page& page, const syntax::ConstructorPattern& pattern) {
  const bool is_tall = page.original.is_tall(pattern.span);
  page.write("#" + pattern.name.str());
  for (const syntax::Pattern* part : pattern.payload) {
    page.gap(is_tall);
    print(page, part);
  }
}

}  // namespace

void print(Page& page, const syntax::Pattern& pattern) {
  using enum syntax::PatternKind;
  page.comments_before(pattern.span.begin);
  switch (pattern.kind) {
    case Name: return print_binder(page, pattern.as<syntax::NamePattern>().name);
    case Wildcard: return page.write("_");
    case Literal: return print_literal_pattern(page, pattern.as<syntax::LiteralPattern>());
    case Parenthesised:
      return print_parenthesised_pattern(page, pattern.as<syntax::ParenthesisedPattern>());
    case Tuple:
      return print_list(page, pattern.span, "()", pattern.as<syntax::TuplePattern>().elements,
                        print<syntax::Pattern>);
    case Record:
      return print_list(page, pattern.span, "{}", pattern.as<syntax::RecordPattern>().fields,
                        print_field_pattern);
    case Constructor:
      return print_constructor_pattern(page, pattern.as<syntax::ConstructorPattern>());
    case Ascription:
      print(page, pattern.as<syntax::AscriptionPattern>().inner);
      page.write(": ");
      return print(page, pattern.as<syntax::AscriptionPattern>().type);
    case Attributed:
      print(page, pattern.as<syntax::AttributedPattern>().attribute);
      page.write(" ");
      return print(page, pattern.as<syntax::AttributedPattern>().inner);
  }
}

}  // namespace raido::format
