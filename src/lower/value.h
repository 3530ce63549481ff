#pragma once

// The compile-time values of the staged evaluator, and the frames that bind symbols to them.

#include <functional>
#include <memory>
#include <unordered_map>

#include "check/tree/program.h"
#include "ir/value.h"
#include "support/temporarily.h"

namespace raido::lower {

using ir::Operand;
using ir::Operands;

struct Closure;
struct Frame;
struct Value;

/// The children of a `Value`. Copies share them until one is changed, so that nesting a value
/// inside another takes no time or memory for its size.
class Parts {
 public:
  Parts() = default;
  Parts(std::vector<Value> values);

  const Value* begin() const;
  const Value* end() const;
  std::size_t size() const;
  bool empty() const { return size() == 0; }
  const Value& operator[](std::size_t position) const;
  /// The children, for this value alone to change.
  std::vector<Value>& edit();

 private:
  std::shared_ptr<std::vector<Value>> values_;
};

/// What the evaluator knows of a run-time value: a tree with IR operands at its leaves. An array of
/// records or sums has the tree of its element, with more dimensions in each leaf. So a value of
/// the type `[n](i32, [m]f32)` is a record of two leaves, of the types `[n]i32` and `[n][m]f32`.
///
/// A type is represented as a `Value` too, called a *model*. Only the types of its leaves matter,
/// and a size in those is null where it is not known.
struct Value {
  enum class Kind : std::uint8_t {
    Leaf,    ///< A scalar or an array of scalars. `()` is a scalar of the type `unit`.
    Record,  ///< `parts` are the fields, in the order of the type.
    Sum,     ///< `leaf` is the tag, and `parts` has a record for each constructor's payload.
    Function,
    Accumulator,  ///< `parts[0]` is the array, and `closure` the operator if there is one.
  };

  Kind kind = Kind::Leaf;
  Operand leaf = nullptr;
  Parts parts;
  const Closure* closure = nullptr;

  Value() = default;
  Value(Operand leaf) : leaf(leaf) {}
  Value(Kind kind, Operand leaf, std::vector<Value> parts, const Closure* closure = nullptr)
      : kind(kind), leaf(leaf), parts(std::move(parts)), closure(closure) {}
  Value(const Closure* closure) : kind(Kind::Function), closure(closure) {}
  static Value record(std::vector<Value> fields) {
    return {Kind::Record, nullptr, std::move(fields)};
  }

  /// The operands of the tree in order, with a sum's tag ahead of its payloads.
  Operands leaves() const;
  /// The same tree with each leaf replaced, in order.
  Value map(const std::function<Operand(Operand)>& replace) const;
  /// The same tree over the first of these operands; any further ones are ignored.
  Value with_leaves(ir::OperandSpan leaves) const;
  bool contains(Kind wanted) const;
  /// A dimension of an array.
  Operand size(int dimension = 0) const;
};

/// A piece of the checked program, with the frame that gives its symbols meaning.
template <class Node>
struct Scoped {
  const Node* node = nullptr;
  Frame* frame = nullptr;
};

/// A function with the arguments that it has been given so far. It is a definition or a lambda if
/// `function` is set, an intrinsic if `intrinsic` is, and otherwise a hole of a function type.
struct Closure {
  Scoped<check::Function> function;
  Name intrinsic;
  /// The `Variable` that named it, which says how its type and size parameters are instantiated.
  Scoped<check::Expression> use;
  std::vector<Value> arguments;
  Scoped<check::Type> hole;  ///< The type of a hole.
  Operands certificates;     ///< Of the assertions that guard it.
  bool unsafe = false;       ///< It was made under `#[unsafe]`.
};

/// What a symbol stands for. Types and sizes may be kept unevaluated, since most are never needed.
/// The kind says which fields are set, and `frame` gives meaning to the symbols in them.
struct Binding {
  enum class Kind : std::uint8_t {
    Value,           ///< `value` is a value, or the model of a type.
    Type,            ///< `type` is the argument of a type parameter.
    Size,            ///< `size` is the argument of a size parameter.
    Definition,      ///< `function` is a function or a constant.
    ConstantSize,    ///< The existential size `symbol` of the constant `function`.
    TypeDefinition,  ///< `definition` implements an abstract type.
    Module,          ///< `module` is a structure or a functor.
    Intrinsic,       ///< `symbol` is the intrinsic that a module's member stands for.
  };

  Kind kind = Kind::Value;
  Value value;
  Frame* frame = nullptr;
  const check::Type* type = nullptr;
  const check::Expression* size = nullptr;
  const check::Function* function = nullptr;
  const check::TypeDefinition* definition = nullptr;
  const check::Module* module = nullptr;
  const check::Symbol* symbol = nullptr;
};

/// One level of the evaluator's environment. Each application of a functor or a function, and each
/// branch or loop body, gets its own. So the operands that a frame holds are in scope in the IR
/// wherever the frame is used.
struct Frame {
  Frame* parent = nullptr;
  std::unordered_map<const check::Symbol*, Binding> bindings;
  /// The `i64` expressions evaluated here, which types may use as sizes.
  std::unordered_map<const check::Expression*, Operand> sizes;
  /// Only for the debugger: binds the function's type parameters to the types that its caller gave
  /// them. A model would not do, since it has no names for fields and constructors.
  Frame* type_arguments = nullptr;

  const Binding* find(const check::Symbol* symbol) const;
  Operand find(const check::Expression* size) const;
  void bind(const check::Symbol* symbol, Value value) {
    bindings[symbol] = {.value = std::move(value)};
  }
};

}  // namespace raido::lower
