#pragma once

#include "loops/traverse.h"

namespace raido::loops {

/// Finds the functions that differ only in their names and locations. It takes those of stage
/// `Expanded` or later.
class FunctionIndex {
 public:
  /// The name of the first function seen that is the same as this one. For a new function it is
  /// null, and the caller sets it.
  Expression& name_for(const Function& function);

 private:
  /// A function as a flat list. Expressions that are built alike are the same node, so two such
  /// lists are equal once each variable is replaced by the stand-in for its place.
  using Key = Expressions;
  struct KeyHash {
    std::size_t operator()(const Key& key) const;
  };

  void add_to_key(Expression expression);
  void add_to_key(const Body& body);
  Expression stand_in_for(Expression variable);

  std::unordered_map<Key, Expression, KeyHash> names_;
  /// For the first variable of a function, the second and so on: a stand-in of each type met there.
  std::vector<Expressions> stand_ins_;
  Key key_;
  ExpressionMap<Expression> renamed_;
};

}  // namespace raido::loops
