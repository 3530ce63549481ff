#pragma once

#include "loops/traverse.h"

namespace raido::loops {

/// Finds the variables that may differ between the lanes of a gang. A mutable one does so if it is
/// ever given such a value, or is assigned where only some of its lanes are on.
///
/// The schedule's `Accesses` answers the same question for core IR, but only to estimate costs and
/// choose. The vectoriser trusts this analysis alone, and throws a `Refusal` where they disagree.
class Uniformity {
 public:
  /// Adds what follows in `body` from the `varying` variables and those already known. The
  /// `results` are used after it.
  void analyse(const Body& body, const Expressions& varying, const Expressions& results = {});

  bool varies(Expression expression) const;
  /// Whether the lanes may take different courses through the statement.
  bool diverges(const Statement& statement) const;
  /// Whether the variable is declared beside the loop, and nothing reads it after the loop.
  bool ends_with(Expression variable, const Statement& loop) const;

 private:
  struct Place {
    const Body* body = nullptr;
    int depth = 0;  ///< Of the branches and loops around it that lanes may take differently.
  };
  struct Extent {
    const Body* holder;
    int end;
  };

  void survey(const Body& body);
  /// Says whether it found a new varying variable. `divergence` is the innermost statement around
  /// the body that lanes may take differently.
  bool spread(const Body& body, int depth, const Statement* divergence);

  ExpressionSet varying_;
  ExpressionMap<Place> declarations_;
  // Statements are numbered in order, from 1.
  int statements_ = 0;
  ExpressionMap<int> last_mentions_;
  std::unordered_map<const Statement*, Extent> loops_;
};

}  // namespace raido::loops
