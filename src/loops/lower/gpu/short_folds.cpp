// Reduces or scans many short segments. A block for each would leave most of its threads idle, so
// each segment gets a *group*: some neighbouring threads of one warp, which need no barrier.

#include "loops/layout.h"
#include "loops/lower/gpu/block_fold.h"
#include "loops/lower/gpu/kernels.h"
#include "loops/lower/memory.h"

namespace raido::loops::gpu {
namespace {

class GroupFold {
 public:
  /// A group past the last segment takes that one again, without its iterations, since all of a
  /// warp's threads must reach each shuffle.
  GroupFold(Kernel& kernel, const Nest& nest, Expression size, Expression segment,
            Expression segments)
      : kernel_(kernel),
        nest_(nest),
        builder_(kernel.builder),
        size_(size),
        member_(builder_.let("member", binary(Op::And, kernel.lane, size - 1))),
        exists_(builder_.let("exists", less(segment, segments))),
        end_(builder_.let("end", select(exists_, nest.widths.back(), 0))),
        fold_(kernel, nest,
              kernel.unflatten(builder_.let("segment", minimum(segment, segments - 1)),
                               nest.outer_widths()),
              1) {}

  void emit() {
    const Values total = fold_.variables(fold_.identity());
    if (nest_.prefixes.empty() && fold_.commutes()) {
      fold_.fold_share(total, member_, end_, size_, fold_.iterations());
      fold_.scan_warp(total, size_);
    } else {
      kernel_.for_share(0, nest_.widths.back(), size_,
                        [&](Expression first) { take_turn(first, total); });
    }
    if (nest_.prefixes.empty()) {
      fold_.store_results(both(exists_, equal(member_, size_ - 1)), total);
    }
  }

 private:
  /// Folds an iteration for each member into `total`, in order.
  void take_turn(Expression first, const Values& total) {
    const Expression index = builder_.let("i", first + member_);
    const Values own = fold_.variables(fold_.identity());
    fold_.load(own, index, end_, fold_.iterations());
    fold_.scan_warp(own, size_);
    fold_.combine_if(true, own, total, own);
    if (!nest_.prefixes.empty()) {
      fold_.in_segment([&](const Values&) { fold_.finish_iteration(index, end_, own); });
    }
    const Expression last = binary(Op::Or, kernel_.lane, size_ - 1);
    for (std::size_t position = 0; position < own.size(); ++position) {
      if (const Expression mine = own[position].scalar) {
        builder_.assign(total[position].scalar,
                        call(intrinsics::shuffle, {mine, last}, mine->type));
      }
    }
  }

  Kernel& kernel_;
  const Nest& nest_;
  Builder& builder_;
  Expression size_;
  Expression member_;  ///< This thread's number in its group.
  Expression exists_;
  Expression end_;
  BlockFold fold_;
};

}  // namespace

Expression has_short_segments(const Nest& nest) {
  constexpr int longest = 512;
  const bool may_group = nest.levels.size() > 1 && nest.lowering.target.gpu->has_shuffles;
  return may_group ? at_most(nest.widths.back(), longest) : false;
}

void launch_short_folds(Host& host, const Nest& nest) {
  Builder& builder = nest.lowering.builder;
  const Expression width = nest.widths.back();
  // A thread has up to eight iterations, and the smallest group still reads 32 bytes of floats.
  const Expression size = builder.let(
      "group",
      convert(select(at_most(width, 64), 8, select(at_most(width, 128), 16, 32)), Scalar::I32));
  const Expression segments = builder.let("segments", element_count(nest.outer_widths()));
  const Expression blocks =
      builder.let("blocks", call(intrinsics::blocks_for, {segments * size, 1}));
  host.launch({"groups", blocks}, [&](Kernel& kernel) {
    kernel.for_each_block(blocks, [&](Expression block) {
      const Expression segment =
          builder.let("segment", block * (kernel.threads / size) + kernel.lane / size);
      GroupFold(kernel, nest, size, segment, segments).emit();
    });
  });
  nest.remark("Grouped", "short segments share a warp");
}

}  // namespace raido::loops::gpu
