#pragma once

#include "loops/lower/lowering.h"

namespace raido::loops {

/// Whether the statement can build this result wherever it is wanted.
bool builds_anywhere(const ir::Statement& statement, Operand result);

/// Saves copies, by finding where the fresh arrays of one body will end up, so that they can be
/// built there: in a destination of the body's, inside a `Concat`, or in an array that they update.
class Placer {
 public:
  Placer(Lowering& lowering, const ir::Body& body, const Destinations& destinations);

  /// Places the arrays that the statement at this position, or later ones, will make.
  void place_ahead_of(int position);

  /// A `Concat` whose result can be allocated early.
  struct Join {
    const ir::Statement* concat;
    int position;    ///< Of `concat`.
    Operands parts;  ///< The operands to build there. Nothing else uses them.
    /// Whether each operand's size is a constant or that of an array from outside the body.
    bool has_true_sizes;
  };

 private:
  void place_result(std::size_t position, const Destinations& destinations);
  void place_parts(const Join& join);
  void place_update(int position);

  Lowering& lowering_;
  const ir::Body& body_;
  std::multimap<int, Join> joins_;  ///< By the position of the statement that makes the first part.
};

}  // namespace raido::loops
