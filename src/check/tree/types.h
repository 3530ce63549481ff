#pragma once

// Symbols and sized types, as the checked program carries them.

#include <cstdint>
#include <vector>

#include "support/name.h"
#include "support/scalar_type.h"
#include "support/source.h"
#include "syntax/tree.h"

namespace raido::check {

using syntax::Liftedness;
using syntax::Node;
using syntax::Tagged;

struct Expression;
struct Type;

enum class SymbolKind : std::uint8_t {
  Local,          ///< Bound by a pattern or a local function.
  Global,         ///< A value that is a member of a module.
  Intrinsic,      ///< A value or type that the compiler implements; its name says which.
  SizeParameter,  ///< Of a function, a type, a `let` or a loop.
  UnknownSize,    ///< Known only once some expression has been evaluated.
  TypeParameter,
  AbstractType,
  Module,
  SizeVariable,  ///< Only during inference.
};

/// What a name means. Every binder has a symbol of its own, and its address is its identity.
struct Symbol {
  SymbolKind kind = SymbolKind::Local;
  Name name;  ///< Empty if the checker invented the symbol.
  Span span;
  std::uint32_t id = 0;  ///< Unique, and the same in every run.
  /// For a type parameter or an abstract type: whether it may hide sizes (`~`) or functions (`^`).
  Liftedness liftedness = Liftedness::Unlifted;
  /// For an unknown size that replaces a size which went out of scope: that size. It can be
  /// evaluated at the end of the scope, which helps where no array has the size as a dimension.
  Expression* stands_for = nullptr;

  // The rest is the checker's working state.
  /// The type of a local value. For a type parameter that the second pass invents, its skeleton.
  Type* type = nullptr;
  Expression* solution = nullptr;  ///< What a size variable has been solved as.
  std::uint32_t level = 0;         ///< When it came into scope, by `Context::tick`.
  std::uint32_t scope_end = 0;     ///< When a function's parameter left scope.
  const char* origin = nullptr;    ///< What an invented size is the size of, for messages.
  bool is_used = false;
  /// For a `val`: a definition behind it may have a size parameter that gets its value from the
  /// spelling of this type, as `k` does where `[k + 1]` stands behind `[n + 1]`.
  bool has_fixed_spelling = false;
};

/// A fully annotated expression of type `i64`: mostly a `Literal`, a `Variable`, or an `Apply` of
/// an operator. It holds no `let`, loop or `match`. Where an argument, a bound or a `let`'s value
/// serves as a size, the size is that very node. A `Hole` is a size that nothing determines.
using Size = Expression*;

/// Where a type has asterisks. Null stands for none at all.
struct Uniqueness {
  bool whole = false;
  std::vector<const Uniqueness*> parts;  ///< Otherwise, one for each field of a record.
};

inline bool is_unique(const Uniqueness* uniqueness) {
  return uniqueness != nullptr && uniqueness->whole;
}

inline const Uniqueness* part_of(const Uniqueness* uniqueness, std::size_t field) {
  return uniqueness == nullptr || uniqueness->whole ? uniqueness : uniqueness->parts[field];
}

enum class TypeKind : std::uint8_t { Scalar, Array, Record, Sum, Function, Named, Variable };

/// Abbreviations are expanded. `Variable` occurs only during inference.
struct Type : Tagged<TypeKind> {
  bool is_plain = false;  ///< It is made of scalars, records and sums alone, so has no sizes.
};

struct ScalarType : Node<Type, TypeKind::Scalar> {
  Scalar scalar = Scalar::Bool;
};

struct ArrayType : Node<Type, TypeKind::Array> {
  Size size = nullptr;
  Type* element = nullptr;
};

struct Field {
  Name name;
  Type* type;
};

/// A tuple is a record whose fields are `0`, `1` and so on, in that order. The fields of other
/// records are in alphabetical order.
struct RecordType : Node<Type, TypeKind::Record> {
  std::vector<Field> fields;

  /// The position of a field, or -1.
  int find(Name name) const;
  /// True also for `()`, but not for a record whose only field is `0`.
  bool is_tuple() const;
};

struct Variant {
  Name name;
  std::vector<Type*> payload;
};

struct SumType : Node<Type, TypeKind::Sum> {
  std::vector<Variant> variants;  ///< In alphabetical order.

  /// The position of a constructor, or -1.
  int find(Name name) const;
};

/// `(name: parameter) -> ?[existentials].result`
struct FunctionType : Node<Type, TypeKind::Function> {
  Symbol* name = nullptr;  ///< May be null; sizes in the result may mention it.
  Type* parameter = nullptr;
  bool consumes = false;
  std::vector<Symbol*> existentials;
  Type* result = nullptr;
  const Uniqueness* fresh = nullptr;  ///< The parts of the result that alias nothing.
  bool awaits_fresh = false;          ///< During inference: `fresh` is yet to be inferred.
};

/// Either a type or a size.
struct TypeArgument {
  Type* type = nullptr;
  Size size = nullptr;
};

/// A type parameter, an abstract type, or the intrinsic `acc`.
struct NamedType : Node<Type, TypeKind::Named> {
  Symbol* symbol = nullptr;
  std::vector<TypeArgument> arguments;
};

/// The type of a value that may be polymorphic.
struct Scheme {
  std::vector<Symbol*> parameters;  ///< Types and sizes: first those written, then those inferred.
  Type* type = nullptr;
};

/// `type t parameters = ?[existentials].type`
struct TypeDefinition {
  std::vector<Symbol*> parameters;
  std::vector<Symbol*> existentials;
  Type* type = nullptr;
  Liftedness liftedness = Liftedness::Unlifted;
  Symbol* declares = nullptr;             ///< The abstract type, if this is its own declaration.
  const syntax::Type* written = nullptr;  ///< Null once types have been substituted in it.
  Span span;                              ///< Of its name where it is declared.
};

/// The one node for each primitive type.
Type* scalar_type(Scalar scalar);

/// The name of a tuple's field.
Name tuple_field(std::size_t position);

}  // namespace raido::check
