// Lays out modules and module types.

#include <algorithm>

#include "format/print.h"

namespace raido::format {
namespace {

template <class Item>
void print_in_braces(Page& page, Span span, const std::vector<const Item*>& items) {
  const bool is_tall = page.original.is_tall(span);
  page.write("{");
  {
    const auto indented = page.indent();
    if (is_tall) {
      page.new_line();
    }
    print_items(page, is_tall, items);
  }
  if (is_tall) {
    page.new_line();
  }
  page.write("}");
}

void print_parenthesised_module(Page& page, const syntax::ParenthesisedModule& module) {
  page.write("(");
  const auto indented = page.indent();
  if (page.original.is_tall(module.span)) {
    page.new_line();
  }
  print(page, module.inner);
  page.write(")");
}

void print_ascribed_module(Page& page, const syntax::AscribedModule& module) {
  const auto aligned = page.align();
  print(page, module.inner);
  page.write(":");
  page.gap(page.original.is_tall(module.span));
  print(page, module.signature);
}

/// Unlike other parentheses, those around the result of a module lambda set no margin.
void print_functor_result(Page& page, const syntax::Signature& signature) {
  if (const auto* parenthesised = signature.try_as<syntax::ParenthesisedSignature>()) {
    page.write("(");
    print(page, parenthesised->inner);
    page.write(")");
  } else {
    print(page, signature);
  }
}

void print_functor(Page& page, const syntax::FunctorModule& module) {
  const syntax::ModuleFunction& function = module.function;
  page.write("\\");
  print_with_gaps(page, false, function.parameters);
  if (function.signature != nullptr) {
    page.write(": ");
    print_functor_result(page, *function.signature);
  }
  page.write(" ->");
  print_body(page, page.original.is_tall(module.span), function.body);
}

///     numeric
///     with t = f32
///     with index = i64
void print_refinements(Page& page, const syntax::RefinedSignature& last) {
  std::vector<const syntax::RefinedSignature*> chain = {&last};
  while (const auto* earlier = chain.back()->inner->try_as<syntax::RefinedSignature>()) {
    chain.push_back(earlier);
  }
  std::ranges::reverse(chain);
  const bool is_tall = page.original.is_tall(last.span);
  print(page, chain.front()->inner);
  for (const syntax::RefinedSignature* refinement : chain) {
    page.gap(is_tall);
    page.write("with ");
    print(page, refinement->name);
    print_after_spaces(page, refinement->parameters);
    page.write(" = ");
    print(page, refinement->definition);
  }
}

/// A line breaks only after a parameter that has a name.
void print_functor_signature(Page& page, const syntax::FunctorSignature& signature) {
  if (signature.parameter_name.name.empty()) {
    print(page, signature.parameter);
    page.write(" ");
  } else {
    print(page, syntax::ModuleParameter{signature.parameter_name, signature.parameter});
    page.gap(page.original.is_tall(signature.span));
  }
  page.write("-> ");
  print(page, signature.result);
}

}  // namespace

Span span_of(const Original& original, const syntax::ModuleParameter& parameter) {
  return original.with_brackets(parameter.name.span.to(parameter.signature->span));
}

void print(Page& page, const syntax::ModuleParameter& parameter) {
  page.comments_before(span_of(page.original, parameter).begin);
  page.write("(" + parameter.name.name.str() + ": ");
  print(page, parameter.signature);
  page.write(")");
}

void print(Page& page, const syntax::Module& module) {
  using enum syntax::ModuleKind;
  page.comments_before(module.span.begin);
  switch (module.kind) {
    case Named: return print(page, module.as<syntax::NamedModule>().name);
    case Parenthesised:
      return print_parenthesised_module(page, module.as<syntax::ParenthesisedModule>());
    case Import:
      page.write("import ");
      return page.write(page.original.token_before(module.span.end).span.text());
    case Structure:
      return print_in_braces(page, module.span, module.as<syntax::StructureModule>().declarations);
    case Ascription: return print_ascribed_module(page, module.as<syntax::AscribedModule>());
    case Functor: return print_functor(page, module.as<syntax::FunctorModule>());
    case Application:
      print(page, module.as<syntax::AppliedModule>().functor);
      page.write(" ");
      return print(page, module.as<syntax::AppliedModule>().argument);
    case Broken: break;  // A file with a syntax error is never printed.
  }
}

void print(Page& page, const syntax::Signature& signature) {
  using enum syntax::SignatureKind;
  page.comments_before(signature.span.begin);
  switch (signature.kind) {
    case Named: return print(page, signature.as<syntax::NamedSignature>().name);
    case Parenthesised:
      page.write("(");
      print_aligned(page, signature.as<syntax::ParenthesisedSignature>().inner);
      return page.write(")");
    case Specs:
      return print_in_braces(page, signature.span, signature.as<syntax::SpecsSignature>().specs);
    case Refinement: return print_refinements(page, signature.as<syntax::RefinedSignature>());
    case Functor: return print_functor_signature(page, signature.as<syntax::FunctorSignature>());
    case Broken: break;  // A file with a syntax error is never printed.
  }
}

}  // namespace raido::format
