#pragma once

#include "loops/lower/gpu/nest.h"

namespace raido::loops::gpu {

/// Spreads the updates of a nest's first histogram over *copies* of its bins, so that threads meet
/// less often. The sizes at run time choose among three places for them:
///
/// - Few bins have one or more copies in each block's shared memory.
/// - More bins take several *passes* over the input, each with the next part of the bins there.
/// - Still more, and bins of several numbers, have copies in main memory, which a kernel merges.
///
/// For a nest without a histogram, it adds nothing.
class Histogram {
 public:
  /// On the host, ahead of the nest's launch. It redirects the nest's targets.
  Histogram(Host& host, Nest& nest, Expression updates);

  /// How many blocks the launch should have, if it would `otherwise` have that many.
  Expression blocks(Expression otherwise) const;
  /// Runs all of a thread's updates, once for each pass.
  void run(Kernel& kernel, const Builder::Emit& updates);
  /// On the host, after the launch.
  void merge_global_copies() const;

 private:
  void plan_shared_copies();
  void open_global_copies();
  void run_pass(Kernel& kernel, const Value& copies, Expression pass, const Builder::Emit& updates);
  Expression bin_bytes() const;

  Host& host_;
  Nest& nest_;
  Lowering& lowering_;
  Builder& builder_;
  Expression updates_;
  const ir::Combiner* combiner_ = nullptr;
  std::span<Value> targets_;  ///< The histogram's, among those of the nest.
  Values results_;            ///< The same arrays as they were, and flat.
  Expression bins_;

  Expression passes_ = 0;
  Expression bins_in_pass_;
  Expression shared_copies_;
  Expression global_copies_;
  Values spares_;  ///< The copies in main memory.
};

}  // namespace raido::loops::gpu
