#pragma once

#include "loops/traverse.h"

namespace raido::loops {

/// Thrown where a loop turns out not to suit vector lanes.
struct Refusal {
  std::string_view reason;
};

/// What an expression is in each lane of a gang: `first + lane * stride + vector[lane]`. Any of the
/// three may be null. A value is *uniform* if it has only the first, and *linear* if it has no
/// vector.
struct Lanewise {
  Expression first;
  Expression stride;
  Expression vector;

  bool is_uniform() const { return !stride && !vector; }
  /// The whole value as one vector.
  Expression as_vector() const;
};

/// Translates the expressions of one iteration into those of a gang.
class Widener {
 public:
  Widener(Builder& builder, const target::Processor& processor, Expression mask)
      : mask(mask), builder_(builder), processor_(processor) {}

  /// The lanes that are on. Wherever code can fail or reach memory, at least one is.
  Expression mask;
  bool has_spaced_access = false;

  void bind(Expression variable, const Lanewise& value) { values_[variable] = value; }
  Lanewise widen(Expression expression);
  /// For an expression that must be the same in every lane.
  Expression uniform(Expression expression);
  Expressions uniform(const Expressions& expressions);
  Lanewise let(std::string_view name, const Lanewise& value);

  /// The vector place for an `Element` of `buffer`, whose index is not uniform unless it is stored
  /// to.
  Expression place(Expression buffer, const Lanewise& index, bool is_stored);
  /// Notes that a buffer is new, so that its other lanes may be overwritten under the current mask.
  void note_fresh(Expression buffer) { made_under_[buffer] = mask; }

  /// Runs scalar code for each lane that is on, lowest first.
  void for_each_lane(const Builder::EmitFor& contents);
  /// Stores a vector in a new array, with an element for each lane.
  Expression spill(Expression vector);
  static Expression reload(Expression array);
  /// Prepares a value to be read inside `for_each_lane`, and gives the way to do so.
  std::function<Expression(Expression lane)> reader_of(const Lanewise& value);

 private:
  Lanewise widen_primitive(Expression node);
  std::optional<Lanewise> linear_result(Expression node, const std::vector<Lanewise>& operands);
  Expression vector_result(Expression node, const std::vector<Lanewise>& operands);
  Expression result_by_lanes(Expression node, const std::vector<Lanewise>& operands);

  Builder& builder_;
  const target::Processor& processor_;
  ExpressionMap<Lanewise> values_;        ///< Any other variable is uniform, and stays itself.
  ExpressionMap<Expression> made_under_;  ///< The mask under which each buffer was allocated.
};

}  // namespace raido::loops
