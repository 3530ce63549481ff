#pragma once

#include "loops/lower/gpu/packs.h"

namespace raido::loops::gpu {

/// The threads of a block reduce or scan part of one segment together. Every thread must reach
/// each call, whether or not it has failed. Operators that do not commute keep their order.
///
/// Ordered work goes by *tiles*. Threads load a tile side by side into shared memory, fold a run of
/// `items` each, and scan their results by shuffles. A `Values` here has all the nest's operators.
class BlockFold {
 public:
  using Producer = std::function<void(Expression index, const Lowering::Finish& give)>;

  /// With `items` of 1, tiles need no shared memory.
  BlockFold(Kernel& kernel, const Nest& nest, Expressions segment, Expression items);

  /// The most items that a thread can take in a tile. It is 1 for elements that are too wide to
  /// stage.
  static Expression most_items(const Nest& nest, Expression block_size);

  Values variables(const Values& initial);
  const Values& identity() const { return identity_; }
  Expression tile_size() const { return convert(kernel_.threads * items_, Scalar::I64); }
  /// Guarded code that sees the segment.
  void in_segment(const std::function<void(const Values& targets)>& contents);
  /// `into = left + right`, in the threads that have not failed.
  void combine_if(Expression condition, const Values& into, const Values& left,
                  const Values& right);
  /// Scans the variables in place across each group of `size` threads: a warp, or a part of one.
  void scan_warp(const Values& own, Expression size);
  bool commutes() const;

  /// What the nest's iterations give to its operators.
  Producer iterations();
  /// Sets the variables to the values for `index`, if that is below `end`.
  void load(const Values& into, Expression index, Expression end, const Producer& produce);
  /// Folds into the variables the values for every `step`th index.
  void fold_share(const Values& into, Expression first, Expression end, Expression step,
                  const Producer& produce);
  /// Has the threads in which the condition holds store the results of the nest's reductions.
  void store_results(Expression condition, const Values& totals);
  /// Within `in_segment`: runs an iteration of a scan whose prefixes are known, if it is below
  /// `end`.
  void finish_iteration(Expression index, Expression end, const Values& totals);
  /// The fold of a range of the nest's iterations, or of other values, in every thread.
  Values reduce(Expression begin, Expression end, const Packs& packs);
  Values reduce(Expression begin, Expression end, const Producer& produce);

  struct Tile {
    Expression first;
    Expression end;
    Values own;     ///< The fold of this thread's run.
    Values before;  ///< Of the earlier threads' runs.
    Values total;
    std::vector<std::pair<const ir::Statement*, Expression>>
        kept;  ///< Reads, in arrays of registers.
  };
  /// `keeps_reads` is for a tile of the nest's own iterations that will be finished.
  Tile fold_tile(Expression first, Expression end, const Producer& produce, bool keeps_reads);
  /// Runs the tile's iterations, with prefixes that go on from `carried`.
  void finish_tile(const Tile& tile, const Values& carried);
  /// Runs a range of iterations, with prefixes that go on from the variables `carried`.
  void scan(Expression begin, Expression end, const Values& carried);

 private:
  Values slots(std::string_view purpose, Expression count, Expression index, int most_bytes);
  Values staged(Expression index);
  Values offered(Expression lane);
  Values warp_totals(Expression warp);
  void combine(const Values& into, const Values& left, const Values& right);
  Values shuffle_up(const Values& own, Expression distance);
  Values total_of(const Values& own, const Values* before = nullptr);
  void for_items(bool is_unrolled, const Builder::EmitFor& contents);
  void stage_tile(const Tile& tile, const Producer& produce);
  void choose_kept_reads(Tile& tile);
  bool can_unroll() const;

  Kernel& kernel_;
  const Nest& nest_;
  Lowering& lowering_;
  Builder& builder_;
  Expressions segment_;
  Expression items_;
  Expression most_items_;
  Values identity_;
  Values targets_;  ///< Of the last level, in the segment that was entered last.
};

}  // namespace raido::loops::gpu
