// Lays out declarations and specs, and the space between them.

#include <span>

#include "format/print.h"

namespace raido::format {
namespace {

using syntax::TokenKind;

// What comes before the keyword

/// The first token from `offset` on that is not part of an attribute.
const syntax::Token& token_after_attributes(const Original& original, std::uint32_t offset) {
  const syntax::Token* token = &original.token_from(offset);
  while (token->kind == TokenKind::AttributeStart) {
    while (token->kind != TokenKind::RightBracket) {
      ++token;
    }
    ++token;
  }
  return *token;
}

/// The part of an item whose lines decide the space around it. That leaves out the attributes
/// before it, and the module after an `open`.
Span deciding_span(const Original& original, const syntax::Declaration& declaration) {
  Span last = declaration.span;
  if (const auto* open = declaration.try_as<syntax::OpenDeclaration>()) {
    last = original.token_before(open->module->span.begin).span;
  }
  return token_after_attributes(original, declaration.span.begin).span.to(last);
}

/// A bare `type t` ends up on one line however it was written, so only its keyword counts.
Span deciding_span(const Original& original, const syntax::Spec& spec) {
  const auto* type = spec.try_as<syntax::TypeSpec>();
  if (type != nullptr && type->binding.parameters.empty() && type->binding.definition == nullptr) {
    return original.token_from(spec.span.begin).span;
  }
  return spec.span;
}

/// Writes the comments and attributes of an item, whose span starts at its keyword. The attributes
/// share a line of their own.
void print_heading(Page& page, std::span<const syntax::Attribute> attributes, Span span) {
  if (attributes.empty()) {
    page.comments_before_declaration(span.begin);
    return;
  }
  // Comments among the attributes move above them, unless they would join the documentation there.
  const std::uint32_t start = attributes.front().span.begin;
  const bool is_documented = page.documentation_before(start) != start;
  page.comments_before_declaration(is_documented ? start : span.begin);
  for (const syntax::Attribute& attribute : attributes) {
    if (&attribute != &attributes.front()) {
      page.write(" ");
    }
    print(page, attribute);
  }
  page.new_line();
  page.comments_before_declaration(span.begin);
}

/// Writes each `local` and attribute in the order of the input, and gives the span of what is left.
Span print_modifiers(Page& page, const syntax::Declaration& declaration) {
  const Original& original = page.original;
  std::span<const syntax::Attribute> remaining = declaration.attributes;
  Span span = deciding_span(original, declaration);
  while (true) {
    const syntax::Token& keyword = token_after_attributes(original, span.begin);
    span = keyword.span.to(span);
    std::size_t count = 0;
    while (count < remaining.size() && remaining[count].span.begin < span.begin) {
      ++count;
    }
    if (keyword.kind != TokenKind::Local || count != 0) {
      print_heading(page, remaining.first(count), span);
      remaining = remaining.subspan(count);
    }
    if (keyword.kind != TokenKind::Local) {
      return span;
    }
    // Documentation belongs to the declaration itself, so it goes after the `local`.
    page.comments_before_documentation(span.begin);
    page.write("local");
    page.gap(original.is_tall(span) || page.has_comments_before(span.begin));
    span.begin = keyword.span.end;
  }
}

// Declarations

/// The type parameters are one group and the other parameters another. Each group is on one line or
/// has a line for each member.
void print_parameters(Page& page, const syntax::Function& function) {
  const Original& original = page.original;
  const auto& types = function.type_parameters;
  const auto& values = function.parameters;
  if (types.empty() && values.empty()) {
    return;
  }
  page.write(" ");
  const auto aligned = page.align();
  if (!types.empty()) {
    const Span first = span_of(original, types.front());
    print_with_gaps(page, original.is_tall(first.to(span_of(original, types.back()))), types);
    if (!values.empty()) {
      page.gap(original.is_tall(first.to(values.back()->span)));
    }
  }
  if (!values.empty()) {
    print_with_gaps(page, original.is_tall(values.front()->span.to(values.back()->span)), values);
  }
}

void print_value_declaration(Page& page, Span span, const syntax::ValueDeclaration& declaration) {
  const syntax::Function& function = declaration.function;
  page.write(declaration.is_entry ? "entry " : "def ");
  print_binder(page, function.name.name);
  print_parameters(page, function);
  if (function.result != nullptr) {
    page.write(" : ");
    print(page, function.result);
  }
  page.write(" =");
  print_body(page, page.original.is_tall(span), function.body);
}

void print_type_binding(Page& page, Span span, const syntax::TypeBinding& binding) {
  const Original& original = page.original;
  const auto& parameters = binding.parameters;
  page.write("type");
  page.write(mark_of(binding.liftedness));
  page.write(" " + binding.name.name.str());
  if (binding.definition == nullptr) {
    for (const syntax::TypeParameter& parameter : parameters) {
      page.gap(original.is_tall(span));
      print(page, parameter);
    }
    return;
  }
  if (!parameters.empty()) {
    page.write(" ");
    const auto aligned = page.align();
    const Span all = span_of(original, parameters.front()).to(span_of(original, parameters.back()));
    print_with_gaps(page, original.is_tall(all), parameters);
  }
  page.write(" =");
  print_body(page, original.is_tall(span), binding.definition);
}

///     module m (a: s) : t    or    module m
///                                    (a: s)
///                                    : t
void print_module_header(Page& page, Span span, const syntax::ModuleFunction& function) {
  const Original& original = page.original;
  const auto& parameters = function.parameters;
  const auto indented = page.indent();
  if (!parameters.empty()) {
    const Span all = span_of(original, parameters.front()).to(span_of(original, parameters.back()));
    page.gap(original.is_tall(span.to(all)));
    print_with_gaps(page, original.is_tall(all), parameters);
  }
  if (function.signature != nullptr) {
    const Span signature = function.signature->span;
    const Span first = parameters.empty() ? signature : span_of(original, parameters.front());
    page.gap(original.is_tall(first.to(signature)));
    page.write(": ");
    print_aligned(page, function.signature);
  }
}

void print_module_declaration(Page& page, Span span, const syntax::ModuleDeclaration& declaration) {
  const syntax::Module& body = *declaration.function.body;
  page.write("module " + declaration.name.name.str());
  print_module_header(page, span, declaration.function);
  page.write(" =");
  if (page.original.is_tall(body.span)) {
    page.write(" ");
    print(page, body);
  } else {
    print_body(page, page.original.is_tall(span), body);
  }
}

void print_signature_declaration(Page& page, Span span,
                                 const syntax::SignatureDeclaration& declaration) {
  page.write("module type " + declaration.name.name.str() + " =");
  if (declaration.signature->is<syntax::SpecsSignature>()) {
    page.write(" ");
    print(page, declaration.signature);
  } else {
    print_body(page, page.original.is_tall(span), declaration.signature);
  }
}

// Specs

void print_value_spec(Page& page, const syntax::ValueSpec& spec) {
  page.write("val ");
  // Both `val +` and `val (+)` are standard, so each stays as it is.
  if (spec.name.span.text().starts_with('(')) {
    print_binder(page, spec.name.name);
  } else {
    page.write(spec.name.name.text());
  }
  if (!spec.type_parameters.empty()) {
    page.write(" ");
    const auto aligned = page.align();
    print_with_gaps(page, false, spec.type_parameters);
  }
  page.write(" :");
  print_body(page, page.original.is_tall(spec.span), spec.type);
}

/// Two items touch only if each has one line, and nothing came between them in the input.
template <class Item>
void print_separated(Page& page, bool is_tall, const std::vector<const Item*>& items) {
  const Original& original = page.original;
  Span previous;
  for (const Item* item : items) {
    const Span span = deciding_span(original, *item);
    if (item != items.front()) {
      page.gap(is_tall);
      const bool touches = original.line(span.end) == original.line(previous.begin) + 1 &&
                           !original.is_tall(previous) && !original.is_tall(span) &&
                           !page.has_comments_before(span.begin);
      if (is_tall && !touches) {
        page.new_line();
      }
    }
    print(page, item);
    previous = span;
  }
}

}  // namespace

void print_items(Page& page, bool is_tall, const std::vector<const syntax::Declaration*>& items) {
  print_separated(page, is_tall, items);
}

void print_items(Page& page, bool is_tall, const std::vector<const syntax::Spec*>& items) {
  print_separated(page, is_tall, items);
}

void print(Page& page, const syntax::Spec& spec) {
  using enum syntax::SpecKind;
  print_heading(page, spec.attributes, spec.span);
  switch (spec.kind) {
    case Value: return print_value_spec(page, spec.as<syntax::ValueSpec>());
    case Type: return print_type_binding(page, spec.span, spec.as<syntax::TypeSpec>().binding);
    case Module:
      page.write("module " + spec.as<syntax::ModuleSpec>().name.name.str() + ": ");
      return print(page, spec.as<syntax::ModuleSpec>().signature);
    case Include:
      page.write("include ");
      return print(page, spec.as<syntax::IncludeSpec>().signature);
  }
}

void print(Page& page, const syntax::Declaration& declaration) {
  using enum syntax::DeclarationKind;
  const Span span = print_modifiers(page, declaration);
  switch (declaration.kind) {
    case Value:
      return print_value_declaration(page, span, declaration.as<syntax::ValueDeclaration>());
    case Type:
      return print_type_binding(page, span, declaration.as<syntax::TypeDeclaration>().binding);
    case Module:
      return print_module_declaration(page, span, declaration.as<syntax::ModuleDeclaration>());
    case Signature:
      return print_signature_declaration(page, span,
                                         declaration.as<syntax::SignatureDeclaration>());
    case Open:
      page.write("open ");
      return print(page, declaration.as<syntax::OpenDeclaration>().module);
    case Import: return print(page, declaration.as<syntax::ImportDeclaration>().module);
    case Broken: break;  // A file with a syntax error is never printed.
  }
}

void print(Page& page, const syntax::File& file) {
  if (!file.declarations.empty()) {
    page.file_documentation_before(file.declarations.front()->span.begin);
    print_items(page, true, file.declarations);
  }
}

}  // namespace raido::format
