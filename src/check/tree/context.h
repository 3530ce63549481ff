#pragma once

// What every pass of the checker shares: the arena, builders for types and sizes, and the clock.
//
// The *clock* is a counter that advances whenever a symbol or a variable is made. A pass notes the
// time as it enters a function, branch or loop, and can then tell what was made inside by comparing
// times. The values called `id`, `level` and `start` throughout the checker are such times.

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "check/tree/expressions.h"
#include "support/arena.h"
#include "support/error.h"

namespace raido::check {

/// A set of primitive types, one bit each.
using ScalarSet = std::uint16_t;
constexpr ScalarSet signed_types = 0x00F;
constexpr ScalarSet integer_types = 0x0FF;
constexpr ScalarSet float_types = 0x700;
constexpr ScalarSet number_types = integer_types | float_types;
constexpr ScalarSet bool_type = 0x800;

constexpr bool contains(ScalarSet set, Scalar scalar) {
  return (set >> static_cast<int>(scalar) & 1) != 0;
}

template <class T>
bool contains(const std::vector<T*>& items, const std::type_identity_t<T>* item) {
  return std::find(items.begin(), items.end(), item) != items.end();
}

/// The limit on errors, and separately on warnings. Each takes time to explain, and few are read.
constexpr std::size_t most_diagnostics = 100;

/// What is known of a type before it is known in full.
struct Constraint {
  ScalarSet scalars = 0;  ///< If not empty, it is one of these.
  bool needs_equality = false;
  Liftedness limit = Liftedness::Lifted;  ///< Whether the type may hide sizes or functions.
  const char* limit_reason = "";  ///< What imposes `limit`, such as "an array", for messages.
  /// Nothing but `copy` imposes `limit`, so some size-lifted types are let through.
  bool is_only_copied = false;
};

/// A type that is yet to be inferred. In the first pass (`Elaborator`) it stands for a type without
/// sizes. In the second (`SizeInference`) only sizes are unknown, and it stands for some way of
/// giving sizes to its `skeleton`. A variable that has no solution yet is called *open*.
struct TypeVariable : Node<Type, TypeKind::Variable> {
  Span span;
  std::uint32_t level = 0;  ///< Its solution may mention only what was in scope at this time.
  Type* solution = nullptr;
  std::vector<Symbol*> existentials;  ///< Sizes of `solution` that differ at each occurrence.

  Constraint constraint;
  std::vector<Field> fields;      ///< If not empty, it is a record with at least these.
  std::vector<Variant> variants;  ///< If not empty, it is a sum with at least these.

  Type* skeleton = nullptr;   ///< In the second pass, the unsized type that the first pass found.
  bool is_parameter = false;  ///< It is part of the type of a parameter without annotation.
};

/// Follows solved variables, and stops at one whose solution has existential sizes.
Type* resolve(Type* type);

/// Follows solved size variables.
Size resolve(Size size);

/// Throws a CompileError. `name` identifies the diagnostic, as "type-mismatch" does.
[[noreturn]] void fail(std::string_view name, Span span, std::string message,
                       std::vector<Diagnostic::Note> notes = {});

/// Puts fields in the order that `RecordType` has them.
void sort_fields(std::vector<Field>& fields);

struct SourceIndex;

class Context {
 public:
  explicit Context(Arena& arena) : arena_(arena) {}
  /// Goes on from `earlier`, with its operators and its clock, but builds in another arena.
  Context(Arena& arena, const Context& earlier);

  template <class T>
  T* make() {
    return arena_.make<T>();
  }

  template <class T>
  T* copy(const T& original) {
    return arena_.make<T>(original);
  }

  /// Makes an expression or a pattern.
  template <class T>
  T* node(Span span, Type* type) {
    T* result = make<T>();
    result->span = span;
    result->type = type;
    return result;
  }

  /// Advances the clock that orders symbols, scopes and variables.
  std::uint32_t tick() { return ++clock_; }
  /// Makes all that is made from now on later than `time`, which another context's clock showed.
  void catch_up(std::uint32_t time) { clock_ = std::max(clock_, time); }

  Symbol* symbol(SymbolKind kind, Name name, Span span);
  /// Makes a nameless size. `origin` completes the phrase "the size of ..." in messages.
  Symbol* invent_size(SymbolKind kind, Span span, const char* origin);
  /// The one symbol for a built-in operator.
  Symbol* intrinsic(Name name);

  /// The size expression that consists of just this symbol.
  Size size_of(Symbol* symbol, Span span = {});
  Size constant_size(std::int64_t value, Span span);
  /// `left + right`, `left - right` and so on.
  Size arithmetic(std::string_view operation, Size left, Size right, Span span);

  TypeVariable* type_variable(Span span, Constraint constraint = {});
  Type* array_type(Size size, Type* element);
  /// The fields must be in order already.
  Type* record_type(std::vector<Field> fields);
  Type* sum_type(std::vector<Variant> variants);
  FunctionType* function_type(Type* parameter, Type* result);
  Type* named_type(Symbol* symbol, std::vector<TypeArgument> arguments = {});
  /// The uniqueness of a record, given that of each field. It is null if no part is unique.
  const Uniqueness* uniqueness_of_parts(std::vector<const Uniqueness*> parts);
  static const Uniqueness* wholly_unique();

  void warn(std::string_view name, Span span, std::string message,
            std::vector<Diagnostic::Note> notes = {});

  bool is_strict = false;        ///< See `Options`.
  SourceIndex* index = nullptr;  ///< Null unless an editor wants one.
  std::vector<Diagnostic> warnings;
  /// What the type parameter of each overloaded operator, or of `copy`, may be.
  std::unordered_map<const Symbol*, Constraint> overloads;

 private:
  Arena& arena_;
  std::uint32_t clock_ = 0;
  std::unordered_map<Name, Symbol*> operators_;
};

}  // namespace raido::check
