// Lays out types.

#include "format/print.h"

namespace raido::format {
namespace {

/// `[size]`, or `[]` if it is null.
void print_size(Page& page, const syntax::Expression* size) {
  page.write("[");
  if (size != nullptr) {
    print(page, size);
  }
  page.write("]");
}

void print_named_type(Page& page, const syntax::NamedType& type) {
  print(page, type.name);
  for (const syntax::TypeArgument& argument : type.arguments) {
    page.write(" ");
    if (argument.type != nullptr) {
      print(page, argument.type);
    } else {
      page.comments_before(argument.span.begin);
      print_size(page, argument.size);
    }
  }
}

void print_field_type(Page& page, const syntax::RecordType::Field& field) {
  page.write(field.name.name.text());
  page.write(": ");
  print_aligned(page, field.type);
}

///     #a | #b i32    or      #a
///                          | #b i32
void print_sum_type(Page& page, const syntax::SumType& type) {
  const bool is_tall = page.original.is_tall(type.span);
  for (const syntax::SumType::Constructor& constructor : type.constructors) {
    if (&constructor != &type.constructors.front()) {
      page.gap(is_tall);
      page.write("| ");
    } else if (is_tall) {
      page.write("  ");
    }
    page.write(constructor.name.span.text());
    print_after_spaces(page, constructor.payload);
  }
}

void print_function_type(Page& page, const syntax::FunctionType& type) {
  if (type.parameter_name.name.empty()) {
    print(page, type.parameter);
  } else {
    page.write("(" + type.parameter_name.name.str() + ": ");
    print(page, type.parameter);
    page.write(")");
  }
  page.gap(page.original.is_tall(type.span));
  page.write("-> ");
  // A chain of arrows stays at one margin.
  if (type.result->is<syntax::FunctionType>()) {
    print(page, type.result);
  } else {
    print_aligned(page, type.result);
  }
}

}  // namespace

void print(Page& page, const syntax::Type& type) {
  using enum syntax::TypeKind;
  page.comments_before(type.span.begin);
  switch (type.kind) {
    case Named: return print_named_type(page, type.as<syntax::NamedType>());
    case Parenthesised:
      page.write("(");
      print(page, type.as<syntax::ParenthesisedType>().inner);
      return page.write(")");
    case Array:
      print_size(page, type.as<syntax::ArrayType>().size);
      return print(page, type.as<syntax::ArrayType>().element);
    case Tuple: return print_elements(page, type.span, "()", type.as<syntax::TupleType>().elements);
    case Record:
      return print_list(page, type.span, "{}", type.as<syntax::RecordType>().fields,
                        print_field_type);
    case Sum: return print_sum_type(page, type.as<syntax::SumType>());
    case Function: return print_function_type(page, type.as<syntax::FunctionType>());
    case Unique: page.write_prefix("*"); return print(page, type.as<syntax::UniqueType>().inner);
    case Existential:
      page.write("?");
      print_size_binders(page, type.as<syntax::ExistentialType>().sizes);
      page.write(".");
      return print(page, type.as<syntax::ExistentialType>().inner);
  }
}

}  // namespace raido::format
