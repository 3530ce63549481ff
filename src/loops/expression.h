#pragma once

// The expressions of the loop IR. They are immutable and shared: two that are built alike are the
// same node, so `==` compares them in one step. The functions that build them fold constants.

#include <concepts>
#include <memory>
#include <string>
#include <vector>

#include "ir/scalar.h"
#include "loops/intrinsics.h"

namespace raido::loops {

using ir::Op;

struct Node;

/// A node, or null.
class Expression {
 public:
  Expression() = default;
  explicit Expression(const Node* node) : node_(node) {}
  /// A `bool` constant for a `bool`, and otherwise an `i64` constant.
  template <std::integral Number>
  Expression(Number number)
      : Expression(std::same_as<Number, bool> ? Scalar::Bool : Scalar::I64,
                   static_cast<std::int64_t>(number)) {}
  Expression(Scalar type, std::int64_t number);

  const Node* operator->() const { return node_; }
  explicit operator bool() const { return node_ != nullptr; }
  bool operator==(const Expression&) const = default;

 private:
  const Node* node_ = nullptr;
};

using Expressions = std::vector<Expression>;

/// What a node is. Each lists its operands.
enum class Form : std::uint8_t {
  Constant,
  Variable,
  Symbol,     ///< The name of a function or a table, which is in scope everywhere.
  Text,       ///< A string.
  Null,       ///< No block, or no buffer.
  Primitive,  ///< A scalar operation, on numbers or on vectors. `select` takes any type.
  Intrinsic,  ///< Its arguments.
  Contents,   ///< `block`: the buffer that it holds.
  Window,     ///< `buffer, index`: the buffer that starts at that element.
  /// `buffer, index`: an element. As a vector, `buffer, index, across, mask`: one for each lane
  /// that the mask has on. This form is also the place of a store.
  Element,
  Broadcast,  ///< `number`: the same in every lane.
  Ramp,       ///< `first, stride`: lane `i` is `first + i * stride`. The stride is an `i64`.
  Lane,       ///< `vector, lane`
  Rotate,     ///< `vector, distance`: lane `i` is the old lane `i + distance`, which wraps.
  Alternate,  ///< `low, high, odd`: the even or the odd lanes of the two, laid end to end.
};

/// Where the lanes of a vector `Element` are, from its index on.
enum class Access : std::uint8_t {
  Single,       ///< It is no vector.
  Consecutive,  ///< Side by side.
  Reversed,     ///< Side by side, downwards. Only loaded.
  Spaced,       ///< `across` apart, which is a small constant. Every lane is on.
  Strided,      ///< `across` apart.
  Gathered,     ///< At the offsets in the vector `across`.
  Packed,       ///< The lanes that are on, side by side. Only stored, and it may spoil a register's
                ///< worth after them.
};

struct Node {
  Form form;
  Type type;
  Expressions operands;
  ir::Constant constant;
  Op op = Op::Add;
  /// Of a `Primitive`: it is arithmetic on indices, which neither overflows nor divides a negative
  /// number. Any other wraps, as the source language does.
  bool is_exact = false;
  Access access = Access::Single;
  const Intrinsic* intrinsic = nullptr;
  std::string text;  ///< Of a `Text`; for a variable or symbol, the name that it would like.
  /// Of a variable or a symbol, in the order in which they were made; 0 for any other node.
  std::uint32_t serial = 0;
  bool is_mutable = false;  ///< Of a variable: it can be assigned.

  Scalar element() const { return type.element; }
  bool is_variable() const { return form == Form::Variable; }
  bool is_constant() const { return form == Form::Constant; }
  /// Whether it is this constant, of any type, or a vector of it.
  bool is(std::int64_t number) const;
  bool calls(const Intrinsic& function) const { return intrinsic == &function; }
  /// Its value if it is an integer constant, and otherwise `fallback`.
  std::int64_t integer_or(std::int64_t fallback) const;
  bool operator==(const Node&) const = default;
};

/// Owns the expressions that this thread builds while it exists. It is ambient, so that arithmetic
/// on expressions can be written with operators.
class Pool {
 public:
  Pool();
  Pool(const Pool&) = delete;
  ~Pool();

  /// The serial number that the next variable will have.
  static std::uint32_t next_serial();

 private:
  friend Expression make(Node node);
  struct Nodes;

  std::unique_ptr<Nodes> nodes_;
  Pool* outer_;
};

// ---- Leaves

Expression constant(ir::Constant value);
Expression new_variable(Type type, std::string_view name, bool is_mutable = false);
Expression new_symbol(Type type, std::string_view name);
Expression text(std::string_view contents);
Expression null(Type type);
/// Some value of the type, for a variable that has no other yet.
Expression blank(Type type);

// ---- Operations of the source language

Expression primitive(Op op, Expressions operands);
Expression convert(Expression value, Scalar to);
Expression reinterpret(Expression value, Scalar to);
Expression select(Expression condition, Expression if_true, Expression if_false);

// ---- Arithmetic on indices. A constant takes the type of the other operand, and otherwise the
// narrower operand is widened.

Expression operator+(Expression x, Expression y);
Expression operator-(Expression x, Expression y);
Expression operator*(Expression x, Expression y);
Expression operator/(Expression x, Expression y);
Expression operator%(Expression x, Expression y);
/// Any operation on two operands, as the source language has it, with those rules for their types.
Expression binary(Op op, Expression x, Expression y);
/// The number of parts of this size that cover a count of at least 1.
Expression divide_up(Expression count, Expression size);
Expression product(const Expressions& factors);

inline Expression minimum(Expression x, Expression y) {
  return binary(Op::Min, x, y);
}
inline Expression maximum(Expression x, Expression y) {
  return binary(Op::Max, x, y);
}
inline Expression equal(Expression x, Expression y) {
  return binary(Op::Eq, x, y);
}
inline Expression less(Expression x, Expression y) {
  return binary(Op::Lt, x, y);
}
inline Expression at_most(Expression x, Expression y) {
  return binary(Op::Le, x, y);
}
inline Expression both(Expression x, Expression y) {
  return primitive(Op::And, {x, y});
}
inline Expression either(Expression x, Expression y) {
  return primitive(Op::Or, {x, y});
}
inline Expression negated(Expression x) {
  return primitive(Op::Not, {x});
}
/// `0 <= index && index < size`, for a size that is not negative.
Expression in_range(Expression index, Expression size);

// ---- Memory and the run-time system

Expression call(const Intrinsic& function, Expressions arguments = {});
/// For an intrinsic whose caller says which type it gives.
Expression call(const Intrinsic& function, Expressions arguments, Type result);
Expression contents(Expression block, Type buffer);
Expression window(Expression buffer, Expression index);
Expression element(Expression buffer, Expression index);

// ---- Vectors

/// How many lanes the C compiler gives a vector.
inline Expression lane_count() {
  return call(intrinsics::lanes);
}
Expression broadcast(Expression number);
inline Expression all_lanes() {
  return broadcast(true);
}
Expression ramp(Expression first, Expression stride);
Expression lane_of(Expression vector, Expression lane);
Expression rotate(Expression vector, Expression distance);
Expression alternate(Expression low, Expression high, bool odd);
Expression vector_element(Access access, Expression buffer, Expression index, Expression across,
                          Expression mask);

/// The same kind of node on other operands of the same types, folded again.
Expression with_operands(Expression model, Expressions operands);

}  // namespace raido::loops

template <>
struct std::hash<raido::loops::Expression> {
  std::size_t operator()(raido::loops::Expression expression) const noexcept {
    return std::hash<const void*>()(expression.operator->());
  }
};
