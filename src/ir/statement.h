#pragma once

#include <optional>

#include "ir/operations.h"

namespace raido::ir {

/// The source attributes that outlive lowering.
struct Attributes {
  enum Flag : std::uint16_t {
    Inline = 1 << 0,
    NoInline = 1 << 1,
    Sequential = 1 << 2,
    SequentialOuter = 1 << 3,
    SequentialInner = 1 << 4,
    Unroll = 1 << 5,
    WarnChecks = 1 << 6,
    HostLoop = 1 << 7,  ///< Not from the source: a GPU back end made this loop of a SOAC.
    Rerun = 1 << 8,     ///< Not from the source: this loop runs a GPU's filter with more room.
    /// Not from the source: both sides of this branch compute the same, in different ways.
    Versions = 1 << 9,
    /// Not from the source: in vector code, the lanes run this statement one after another.
    InTurn = 1 << 10,
    /// This SOAC takes a processor's lanes if it can, whatever the estimates.
    Vectorise = 1 << 11,
  };

  std::uint16_t flags = 0;
  std::int32_t bound = 0;      ///< The greatest trip count of a `while` loop, if not 0.
  std::int32_t stripmine = 0;  ///< The levels to split a loop into for reverse mode, if not 0.

  bool has(Flag flag) const { return (flags & flag) != 0; }
  bool operator==(const Attributes&) const = default;
};

/// All that a statement has besides its operation and results.
struct Provenance {
  Operands certificates;  ///< The checks that must have run before it.
  Attributes attributes;
  Span location;
};

/// Immutable once emitted. The type of a result may use the results before it.
struct Statement : Provenance {
  Kind kind;
  Operands results;
  /// Kept by `free_variables` for a statement with bodies, so that asking at each level of a deep
  /// nest takes linear time.
  mutable std::optional<Operands> known_free;

  Operand result() const { return results[0]; }

  /// The operation, if it is a `T`.
  template <class T>
  const T* as() const;
  template <class T>
  bool is() const {
    return kind == T::kind;
  }
};

template <class T>
struct StatementOf : Statement {
  T operation;
};

template <class T>
const T* Statement::as() const {
  return is<T>() ? &static_cast<const StatementOf<T>*>(this)->operation : nullptr;
}

/// The operation that defines `operand`, if it is a `T`.
template <class T>
const T* defined_by(Operand operand) {
  return operand->definition != nullptr ? operand->definition->as<T>() : nullptr;
}

/// The scalar operation that defines `operand`, if it is `op`.
inline const Primitive* defined_by(Op op, Operand operand) {
  const auto* primitive = defined_by<Primitive>(operand);
  return primitive != nullptr && primitive->op == op ? primitive : nullptr;
}

/// Calls `function` with the statement's operation, at its own type.
template <class Function>
decltype(auto) visit(const Statement& statement, Function&& function) {
  switch (statement.kind) {
#define RAIDO_CASE(name) \
  case Kind::name: return function(static_cast<const StatementOf<name>&>(statement).operation);
    RAIDO_OPERATIONS(RAIDO_CASE)
#undef RAIDO_CASE
  }
  __builtin_unreachable();
}

/// One output of a `Soac`, with the body's results it takes and the statement's results it gives.
struct BoundOutput {
  const Output* output;
  OperandSpan values;
  OperandSpan results;

  const Output* operator->() const { return output; }
};

std::vector<BoundOutput> outputs_of(const Statement& soac);

/// Whether the body has a `Prefix`.
bool is_stream(const Soac& soac);

/// Whether the SOAC only collects rows, each computed on its own.
bool is_map(const Soac& soac);

/// Where `operand` stands in `operands`, or -1.
int position_of(Operand operand, OperandSpan operands);

/// Says that the operation made a NaN, and from what.
Message describe_nan(const Primitive& operation, bool shows_operands = true);

/// If the operator is one scalar operation applied to each pair of operands, those operations.
std::vector<Op> componentwise_operations(const Lambda& combine);

}  // namespace raido::ir
