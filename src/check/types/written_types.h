#pragma once

#include <functional>

#include "check/types/environment.h"
#include "syntax/modules.h"

namespace raido::check {

/// Resolves the names in a type that the user wrote.
class WrittenTypes {
 public:
  /// Elaborates a size, or gives null for one that was left out.
  using SizeElaborator = std::function<Expression*(const syntax::Expression*)>;

  WrittenTypes(Context& context, Scope& scope, SizeElaborator elaborate_size)
      : context_(context), scope_(scope), elaborate_size_(std::move(elaborate_size)) {}

  Annotation* annotation(const syntax::Type& written);

 private:
  /// A written type once its names have been resolved.
  struct WrittenType {
    Type* type;
    const Uniqueness* uniqueness = nullptr;
    Liftedness liftedness = Liftedness::Unlifted;  ///< As its parts are declared.
  };

  /// Where to record the sizes that are found while a written type is elaborated.
  struct SizeSinks {
    Annotation& annotation;                      ///< Gets the sizes that are written out.
    std::vector<Symbol*>& anonymous;             ///< Gets those left out, as in `[]t`.
    std::unordered_map<Name, Span>& parameters;  ///< The named parameters of the enclosing arrows.
  };

  WrittenType type(const syntax::Type& written, SizeSinks sinks);
  WrittenType named_type(const syntax::NamedType& written, SizeSinks sinks);
  WrittenType array_type(const syntax::ArrayType& written, SizeSinks sinks);
  WrittenType record_type(const std::vector<syntax::RecordType::Field>& written, SizeSinks sinks);
  WrittenType sum_type(const syntax::SumType& written, SizeSinks sinks);
  WrittenType function_type(const syntax::FunctionType& written, SizeSinks sinks);
  WrittenType existential_type(const syntax::ExistentialType& written, SizeSinks sinks);
  /// One size of a written type. A null `written`, as in `[]t`, gives an anonymous size.
  Size size(const syntax::Expression* written, Span span, SizeSinks sinks);

  Context& context_;
  Scope& scope_;
  SizeElaborator elaborate_size_;
};

/// Brings the parameters into the current block of the scope.
std::vector<Symbol*> bind_type_parameters(Context& context, Scope& scope,
                                          const std::vector<syntax::TypeParameter>& written);

/// Fails at the second of two items with the same name. `what` is "field", for example.
void require_distinct(const std::vector<syntax::Identifier>& names, std::string_view what);

/// The names of items that each have one.
template <class Item>
std::vector<syntax::Identifier> names_of(const std::vector<Item>& items) {
  std::vector<syntax::Identifier> names;
  names.reserve(items.size());
  for (const Item& item : items) {
    names.push_back(item.name);
  }
  return names;
}

/// The elements of a tuple as the fields of a record.
template <class Field, class Element>
std::vector<Field> numbered(const std::vector<const Element*>& elements) {
  std::vector<Field> fields;
  fields.reserve(elements.size());
  for (const Element* element : elements) {
    fields.push_back({{tuple_field(fields.size()), element->span}, element});
  }
  return fields;
}

}  // namespace raido::check
