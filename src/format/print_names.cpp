// Lays out the small pieces that every kind of node shares: names, type parameters and attributes.

#include "format/print.h"

namespace raido::format {
namespace {

void print_attribute_body(Page& page, const syntax::Attribute& attribute) {
  page.comments_before(attribute.span.begin);
  page.write(attribute.name.text());
  // The tree does not tell `name()` from `name`.
  if (!attribute.span.text().ends_with(')')) {
    return;
  }
  page.write("(");
  for (const syntax::Attribute& argument : attribute.arguments) {
    if (&argument != &attribute.arguments.front()) {
      page.write(",");
    }
    print_attribute_body(page, argument);
  }
  page.write(")");
}

}  // namespace

void print(Page& page, const syntax::Attribute& attribute) {
  page.write("#[");
  print_attribute_body(page, attribute);
  page.write("]");
}

void print(Page& page, const syntax::Path& path) {
  for (const syntax::Identifier& part : path) {
    if (&part != &path.front()) {
      page.write(".");
    }
    page.write(part.name.text());
  }
}

bool is_operator(Name name) {
  return name.text().find_first_of("+-*/%=!><|&^") == 0;
}

void print_binder(Page& page, Name name) {
  page.write(is_operator(name) ? "(" + name.str() + ")" : name.str());
}

void print_size_binders(Page& page, const std::vector<syntax::Identifier>& sizes) {
  for (const syntax::Identifier& size : sizes) {
    page.write("[" + size.name.str() + "]");
  }
}

std::string_view mark_of(syntax::Liftedness liftedness) {
  switch (liftedness) {
    case syntax::Liftedness::SizeLifted: return "~";
    case syntax::Liftedness::Lifted: return "^";
    default: return "";
  }
}

Span span_of(const Original& original, const syntax::TypeParameter& parameter) {
  const Span name = parameter.name.span;
  if (parameter.is_size) {
    return original.with_brackets(name);
  }
  Span start = original.token_before(name.begin).span;
  if (parameter.liftedness != syntax::Liftedness::Unlifted) {
    start = original.token_before(start.begin).span;
  }
  return start.to(name);
}

void print(Page& page, const syntax::TypeParameter& parameter) {
  const Span span = span_of(page.original, parameter);
  const std::string_view name = parameter.name.name.text();
  page.comments_before(span.begin);
  if (parameter.is_size) {
    print_size_binders(page, {parameter.name});
    return;
  }
  page.write("'");
  page.write(mark_of(parameter.liftedness));
  // Without the space, the parameter `' a'` would be the character `'a'`.
  const bool was_apart =
      page.original.token_before(parameter.name.span.begin).span.end != parameter.name.span.begin;
  if (was_apart && name.find('\'') != std::string_view::npos) {
    page.write(" ");
  }
  page.write(name);
}

}  // namespace raido::format
