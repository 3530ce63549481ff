#pragma once

#include <functional>

#include "loops/statement.h"

namespace raido::loops {

/// Emits statements into a stack of open bodies. A branch on a constant is only the side that is
/// taken, and a loop that is known to be empty is nothing.
class Builder {
 public:
  using Emit = std::function<void()>;
  using EmitFor = std::function<void(Expression index)>;

  Builder() : open_(1) {}

  Span location;  ///< Given to each statement that is emitted.

  void add(Operation operation) { open_.back().push_back({std::move(operation), location}); }
  /// Appends finished statements.
  void splice(Body body);
  /// What `contents` emits, as a body of its own.
  Body body(const Emit& contents);

  /// The value under a name, so that it is computed here, once, and stays as it is. A constant or
  /// an immutable variable is its own name.
  Expression let(std::string_view name, Expression value);
  /// A variable that can be assigned.
  Expression declare(std::string_view name, Expression initial);
  Expression declare(std::string_view name, Type type);
  Expression array(std::string_view name, Type type, Expression count, Expressions initial = {});
  /// To a mutable variable or an `Element`.
  void assign(Expression target, Expression value);
  void run(const Intrinsic& function, Expressions arguments = {});

  /// `otherwise` may be null.
  void branch(Expression condition, const Emit& then, const Emit& otherwise = nullptr);
  /// Counts from `begin` below `end`. The index has the type of whichever is no constant.
  void count(Expression begin, Expression end, const EmitFor& contents,
             Unrolling unrolling = Unrolling::Free);
  void stride(Expression begin, Expression end, Expression step, const EmitFor& contents,
              Unrolling unrolling = Unrolling::Free, std::string_view name = "i");
  /// A `While`, whose head gives its condition. `contents` may be null.
  void repeat(const std::function<Expression()>& head, const Emit& contents = nullptr);

 private:
  std::vector<Body> open_;
};

}  // namespace raido::loops
