#pragma once

#include <functional>

#include "ir/program.h"

namespace raido::ir {

/// Emits statements into a stack of open bodies. Scalar operations on constants, and those with
/// an operand that changes nothing, are folded on the way.
class Builder {
 public:
  explicit Builder(Context& context) : context(context), open_(1) {}
  virtual ~Builder() = default;

  Context& context;
  /// Given to each statement that is emitted. See `Under`.
  Provenance provenance;

  /// Appends a finished statement, and gives the operands that stand for its results.
  virtual Operands add(const Statement* statement);

  /// Emits an operation that binds the given new variables.
  template <class T>
  Operands bind(T operation, Operands results) {
    return add(context.statement(std::move(operation), std::move(results), provenance));
  }
  /// Emits an operation with one result.
  template <class T>
  Operand emit(T operation, Type type) {
    return bind(std::move(operation), {context.variable(std::move(type))})[0];
  }

  /// What `build` emits and returns, as a body. It starts with no certificates or attributes.
  Body body(const std::function<Operands()>& build);
  virtual void open_body();
  virtual Body close_body(Operands results);
  /// Appends a body's own statements, not copies, and gives its results.
  Operands splice(const Body& body);

  Operand i64(std::int64_t number) { return context.i64(number); }
  /// What the operation comes to without emitting anything, or null.
  Operand fold(Op op, const Operands& operands, Scalar result);
  Operand op(Op op, Operands operands);
  Operand convert(Operand value, Scalar to);
  Operand select(Operand condition, Operand if_true, Operand if_false) {
    return op(Op::Select, {condition, if_true, if_false});
  }
  Operand plus(Operand x, Operand y) { return op(Op::Add, {x, y}); }
  Operand minus(Operand x, Operand y) { return op(Op::Sub, {x, y}); }
  Operand times(Operand x, Operand y) { return op(Op::Mul, {x, y}); }
  Operand equal(Operand x, Operand y) { return op(Op::Eq, {x, y}); }
  Operand less(Operand x, Operand y) { return op(Op::Lt, {x, y}); }
  Operand at_most(Operand x, Operand y) { return op(Op::Le, {x, y}); }
  Operand both(Operand x, Operand y) { return op(Op::And, {x, y}); }
  Operand either(Operand x, Operand y) { return op(Op::Or, {x, y}); }
  Operand product(OperandSpan factors);
  /// `0 <= index && index < size`
  Operand in_range(Operand index, Operand size);

  /// `value` itself if there are no certificates and it has the type already.
  Operand alias(Operand value, const Type& type);
  /// With no indices, the array itself.
  Operand index(Operand array, Operands indices);
  /// An `Index` or a `Slice`, whichever the subscripts call for.
  Operand slice(Operand array, std::vector<Subscript> subscripts);
  /// The subscripts of an array that pick what `inner` picks from its `outer` slice.
  std::vector<Subscript> compose(std::vector<Subscript> outer, const std::vector<Subscript>& inner);
  Operand update(Operand array, OperandSpan indices, Operand value);
  Operand rearrange(Operand array, std::vector<int> permutation);
  /// A scalar is its own copy.
  Operand copy(Operand value);
  Operand replicate(Operand count, Operand row);
  /// A value of the type that is all zeros.
  Operand zeros(const Type& type);
  /// Any value of the type, as cheaply as possible.
  Operand blank(const Type& type);

  /// A `Soac` with the result types that its outputs imply. The shapes of the rows it gives must
  /// be bound outside it.
  Operands soac(Soac soac);
  /// A `Soac` that collects what `row` gives for each index.
  Operands map(Operand width, const std::function<Operands(Operand index)>& row);
  /// An `If` whose results have the types of the first branch's, which must be bound outside it.
  Operands branch(Operand condition, const std::function<Operands()>& if_true,
                  const std::function<Operands()>& if_false);
  /// A counted `Loop` whose state keeps its shapes.
  Operands loop(Operand bound, const Operands& initial,
                const std::function<Operands(Operand index, const Operands& state)>& step);
  /// The lambda that applies `op` to two scalars.
  Lambda binary_lambda(Op op, Scalar type);
  /// A `Call`, with the result types of the function for these arguments.
  Operands call(const Function& function, Operands arguments);

 private:
  std::vector<std::vector<const Statement*>> open_;
};

/// Sets the builder's provenance until the end of the scope.
class Under {
 public:
  Under(Builder& builder, Provenance provenance)
      : builder_(builder), saved_(std::exchange(builder.provenance, std::move(provenance))) {}
  /// Adds certificates, and keeps the rest.
  Under(Builder& builder, OperandSpan certificates);
  Under(const Under&) = delete;
  ~Under() { builder_.provenance = std::move(saved_); }

 private:
  Builder& builder_;
  Provenance saved_;
};

}  // namespace raido::ir
