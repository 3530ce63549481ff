#pragma once

// The syntax tree of types, patterns and expressions. It shows the program as it was written:
// nothing is resolved or desugared, and every node has its span.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "support/name.h"
#include "support/scalar_type.h"
#include "support/source.h"
#include "syntax/node.h"

namespace raido::syntax {

struct Expression;
struct Declaration;

struct Identifier {
  Name name;
  Span span;
};

/// `a.b.c`. In an expression, only the checker can tell modules from records.
using Path = std::vector<Identifier>;

/// `name`, `42` or `name(arguments)`. A number is kept as its spelling.
struct Attribute {
  Name name;
  std::vector<Attribute> arguments;
  Span span;
};

/// What a type may hide: nothing (`t`), sizes (`~t`), or sizes and functions (`^t`).
enum class Liftedness : std::uint8_t { Unlifted, SizeLifted, Lifted };

/// `[n]`, `'t`, `'~t` or `'^t`.
struct TypeParameter {
  Identifier name;
  bool is_size = false;
  Liftedness liftedness = Liftedness::Unlifted;
};

/// A number, character or truth value.
struct Constant {
  std::optional<Scalar> type;  ///< From the suffix; `Bool` for `true` and `false`.
  bool is_decimal = false;     ///< Written with a fraction or an exponent.
  bool is_negative = false;
  bool exceeds_64_bits = false;
  std::uint64_t magnitude = 0;  ///< Of an integer, modulo 2^64.
  double real = 0;              ///< The magnitude, rounded.
};

// Types

enum class TypeKind : std::uint8_t {
  Named,
  Parenthesised,
  Array,
  Tuple,
  Record,
  Sum,
  Function,
  Unique,
  Existential
};

struct Type : Tagged<TypeKind> {
  Span span;
};

/// A type, or else a size in brackets; both are null for `[]`.
struct TypeArgument {
  const Type* type = nullptr;
  const Expression* size = nullptr;
  Span span;
};

struct NamedType : Node<Type, TypeKind::Named> {
  Path name;
  std::vector<TypeArgument> arguments;
  /// If the name is an abbreviation, the checker sets this to its right-hand side, so that the C
  /// API can name the type's members as they are written there. It stays null where that text could
  /// mislead: for a qualified name, or one with type arguments.
  mutable const Type* definition = nullptr;
};

struct ParenthesisedType : Node<Type, TypeKind::Parenthesised> {
  const Type* inner = nullptr;
};

struct ArrayType : Node<Type, TypeKind::Array> {
  const Expression* size = nullptr;  ///< Null for `[]`.
  const Type* element = nullptr;
};

struct TupleType : Node<Type, TypeKind::Tuple> {
  std::vector<const Type*> elements;
};

struct RecordType : Node<Type, TypeKind::Record> {
  struct Field {
    Identifier name;
    const Type* type;
  };
  std::vector<Field> fields;
};

struct SumType : Node<Type, TypeKind::Sum> {
  struct Constructor {
    Identifier name;
    std::vector<const Type*> payload;
  };
  std::vector<Constructor> constructors;
};

struct FunctionType : Node<Type, TypeKind::Function> {
  Identifier parameter_name;  ///< May be empty.
  const Type* parameter = nullptr;
  const Type* result = nullptr;
};

/// `*t`
struct UniqueType : Node<Type, TypeKind::Unique> {
  const Type* inner = nullptr;
};

/// `?[n][m].t`
struct ExistentialType : Node<Type, TypeKind::Existential> {
  std::vector<Identifier> sizes;
  const Type* inner = nullptr;
};

// Patterns

enum class PatternKind : std::uint8_t {
  Name,
  Wildcard,
  Literal,
  Parenthesised,
  Tuple,
  Record,
  Constructor,
  Ascription,
  Attributed
};

struct Pattern : Tagged<PatternKind> {
  Span span;
};

struct NamePattern : Node<Pattern, PatternKind::Name> {
  Name name;
};

struct WildcardPattern : Node<Pattern, PatternKind::Wildcard> {};

struct LiteralPattern : Node<Pattern, PatternKind::Literal> {
  Constant value;
};

struct ParenthesisedPattern : Node<Pattern, PatternKind::Parenthesised> {
  const Pattern* inner = nullptr;
};

struct TuplePattern : Node<Pattern, PatternKind::Tuple> {
  std::vector<const Pattern*> elements;
};

struct RecordPattern : Node<Pattern, PatternKind::Record> {
  /// In `{x}` and `{x: t}`, the pattern starts where the name does.
  struct Field {
    Identifier name;
    const Pattern* pattern;
  };
  std::vector<Field> fields;
};

struct ConstructorPattern : Node<Pattern, PatternKind::Constructor> {
  Name name;
  std::vector<const Pattern*> payload;
};

struct AscriptionPattern : Node<Pattern, PatternKind::Ascription> {
  const Pattern* inner = nullptr;
  const Type* type = nullptr;
};

struct AttributedPattern : Node<Pattern, PatternKind::Attributed> {
  Attribute attribute;
  const Pattern* inner = nullptr;
};

// Expressions

enum class ExpressionKind : std::uint8_t {
  Literal,
  String,
  Hole,
  Variable,
  Parenthesised,
  LocalOpen,
  Tuple,
  Record,
  Array,
  Constructor,
  Access,
  Update,
  Range,
  Apply,
  Prefix,
  Infix,
  OperatorSection,
  AccessSection,
  Lambda,
  Let,
  LetUpdate,
  LetFunction,
  If,
  Match,
  Loop,
  Ascription,
  Assert,
  Attributed,
  Broken
};

struct Expression : Tagged<ExpressionKind> {
  Span span;
};

/// `start`, or `start:end:stride` with any part left out.
struct Subscript {
  bool is_slice = false;
  const Expression* start = nullptr;
  const Expression* end = nullptr;
  const Expression* stride = nullptr;
};

/// `.field`, or `[subscripts]` if the field is empty.
struct Step {
  Name field;
  std::vector<Subscript> subscripts;
  Span span;
};

/// What follows `def`, `entry`, or the `let` of a local function.
struct Function {
  Identifier name;
  std::vector<TypeParameter> type_parameters;
  std::vector<const Pattern*> parameters;
  const Type* result = nullptr;  ///< May be null.
  const Expression* body = nullptr;
};

struct Literal : Node<Expression, ExpressionKind::Literal> {
  Constant value;
};

struct String : Node<Expression, ExpressionKind::String> {
  std::string bytes;
};

struct Hole : Node<Expression, ExpressionKind::Hole> {};

struct Variable : Node<Expression, ExpressionKind::Variable> {
  Path path;
};

struct Parenthesised : Node<Expression, ExpressionKind::Parenthesised> {
  const Expression* inner = nullptr;
};

/// `module.(inner)`
struct LocalOpen : Node<Expression, ExpressionKind::LocalOpen> {
  Path module;
  const Expression* inner = nullptr;
};

struct Tuple : Node<Expression, ExpressionKind::Tuple> {
  std::vector<const Expression*> elements;
};

struct Record : Node<Expression, ExpressionKind::Record> {
  /// In `{x}`, the value has the span of the name.
  struct Field {
    Identifier name;
    const Expression* value;
  };
  std::vector<Field> fields;
};

struct Array : Node<Expression, ExpressionKind::Array> {
  std::vector<const Expression*> elements;
};

struct Constructor : Node<Expression, ExpressionKind::Constructor> {
  Name name;
  std::vector<const Expression*> payload;
};

/// `source.field` or `source[subscripts]`. A plain `a.b` is a `Variable` with a longer path.
struct Access : Node<Expression, ExpressionKind::Access> {
  const Expression* source = nullptr;
  Step step;
};

/// `source with steps = value`
struct Update : Node<Expression, ExpressionKind::Update> {
  const Expression* source = nullptr;
  std::vector<Step> steps;
  const Expression* value = nullptr;
};

/// `...`, `..<` or `..>`.
enum class RangeEnd : std::uint8_t { Inclusive, Below, Above };

struct Range : Node<Expression, ExpressionKind::Range> {
  const Expression* first = nullptr;
  const Expression* second = nullptr;  ///< May be null.
  const Expression* end = nullptr;
  RangeEnd ending = RangeEnd::Inclusive;
};

struct Apply : Node<Expression, ExpressionKind::Apply> {
  const Expression* function = nullptr;
  std::vector<const Expression*> arguments;
};

/// `-operand` or `!operand`.
struct Prefix : Node<Expression, ExpressionKind::Prefix> {
  bool is_negation = false;
  const Expression* operand = nullptr;
};

struct Infix : Node<Expression, ExpressionKind::Infix> {
  const Variable* function = nullptr;
  const Expression* left = nullptr;
  const Expression* right = nullptr;
};

/// `(+)`, `(left +)` or `(+ right)`.
struct OperatorSection : Node<Expression, ExpressionKind::OperatorSection> {
  const Variable* function = nullptr;
  const Expression* left = nullptr;
  const Expression* right = nullptr;
};

/// `(.field[index])`
struct AccessSection : Node<Expression, ExpressionKind::AccessSection> {
  std::vector<Step> steps;
};

struct Lambda : Node<Expression, ExpressionKind::Lambda> {
  Function function;  ///< Without a name or type parameters.
};

struct Let : Node<Expression, ExpressionKind::Let> {
  std::vector<Identifier> sizes;
  const Pattern* pattern = nullptr;
  const Expression* value = nullptr;
  const Expression* body = nullptr;
};

/// `let name[index].field = value in body`
struct LetUpdate : Node<Expression, ExpressionKind::LetUpdate> {
  Identifier name;
  std::vector<Step> steps;
  const Expression* value = nullptr;
  const Expression* body = nullptr;
};

struct LetFunction : Node<Expression, ExpressionKind::LetFunction> {
  Function function;
  const Expression* body = nullptr;
};

struct If : Node<Expression, ExpressionKind::If> {
  const Expression* condition = nullptr;
  const Expression* when_true = nullptr;
  const Expression* when_false = nullptr;
};

struct Match : Node<Expression, ExpressionKind::Match> {
  struct Case {
    const Pattern* pattern;
    const Expression* body;
  };
  const Expression* scrutinee = nullptr;
  std::vector<Case> cases;
};

/// `for element < control`, `for element in control` or `while control`.
enum class LoopForm : std::uint8_t { ForBelow, ForIn, While };

struct Loop : Node<Expression, ExpressionKind::Loop> {
  const Pattern* pattern = nullptr;
  const Expression* initial = nullptr;  ///< May be null.
  LoopForm form = LoopForm::While;
  const Pattern* element = nullptr;
  const Expression* control = nullptr;
  const Expression* body = nullptr;
};

/// `value : type` or `value :> type`.
struct Ascription : Node<Expression, ExpressionKind::Ascription> {
  const Expression* value = nullptr;
  const Type* type = nullptr;
  bool coerces = false;
};

struct Assert : Node<Expression, ExpressionKind::Assert> {
  const Expression* condition = nullptr;
  const Expression* value = nullptr;
};

struct Attributed : Node<Expression, ExpressionKind::Attributed> {
  Attribute attribute;
  const Expression* value = nullptr;
};

/// Stands where a syntax error leaves no expression.
struct BrokenExpression : Node<Expression, ExpressionKind::Broken> {};

}  // namespace raido::syntax
