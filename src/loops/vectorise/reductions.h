#pragma once

#include "loops/vectorise/gang.h"

namespace raido::loops {

/// Emits an operator as scalar code: `totals = combine(totals, values)`.
void fold_alone(Builder& builder, const Operator& combine, Expression lane,
                const Expressions& totals, const Expressions& values);

/// The reductions of one vector loop. One whose operator commutes has *partials*, a total for each
/// lane. The others keep the values of a block of iterations, and then fold those in order.
class Reducer {
 public:
  /// Declares what the loop will need, with this many independent sets of partials.
  Reducer(Builder& builder, const target::Processor& processor, const Independent& loop, int sets);

  /// Whether the loop must run in blocks of at most `cached_iterations`.
  bool needs_blocks() const;

  /// `offset` is that of the iteration, or of the gang's first, in the block.
  void add_gang(Gang& gang, std::size_t reduction, const Lanewises& values, int set,
                Expression offset);
  void add_alone(const Reduce& contribution, Expression offset);

  void finish_block(Expression size);
  void finish();

 private:
  void fold_block(std::size_t reduction, Expression size);
  void fold_pairs(std::size_t reduction, Expression first, Expression count);
  void fold_into(Gang& gang, const Operator& combine, const Expressions& totals,
                 const Lanewises& values);
  void fold_partials(std::size_t reduction);

  Builder& builder_;
  const target::Processor& processor_;
  const Independent& loop_;
  std::vector<std::vector<Expressions>> partials_;  ///< By reduction, and then by set.
  std::vector<Expressions> buffers_;                ///< By reduction.
};

}  // namespace raido::loops
