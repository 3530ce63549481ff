#include "loops/layout.h"
#include "loops/lower/gpu/block_fold.h"
#include "loops/lower/gpu/kernels.h"
#include "loops/lower/memory.h"

namespace raido::loops::gpu {
namespace {

class ChunkedFold {
 public:
  ChunkedFold(Host& host, const Nest& nest)
      : host_(host),
        nest_(nest),
        lowering_(nest.lowering),
        builder_(lowering_.builder),
        width_(nest.widths.back()),
        size_(nest.planned(nest.plan().chunk)),
        threads_(nest.planned(nest.plan().threads)),
        segments_(builder_.let("segments", element_count(nest.outer_widths()))),
        chunks_(builder_.let("chunks", divide_up(maximum(width_, 1), size_))),
        items_(BlockFold::most_items(nest, call(intrinsics::block_size))) {
    if (!items_->is(1)) {
      // An odd number keeps the threads' runs in different banks of shared memory.
      const Expression enough = binary(Op::Or, divide_up(size_, threads_), 1);
      items_ = builder_.let("items", convert(minimum(enough, items_), Scalar::I32));
    }
    for (const Operand model : nest.neutral) {
      totals_.push_back(host.allocate(model->element(), {segments_, chunks_}, "totals", false));
    }
  }

  void emit() {
    const Expression has_many = less(1, chunks_);
    if (!nest_.prefixes.empty()) {
      builder_.branch(has_many, [&] { fold_chunks(nullptr); });
      launch("scan", chunks_, [&](BlockFold& fold, Expression chunk) {
        fold.scan(chunk * size_, end_of(chunk), fold_totals(chunk));
      });
      return;
    }
    const Packs packs(nest_);
    fold_chunks(&packs);
    builder_.branch(has_many, [&] {
      launch("reduce", 1, [&](BlockFold& fold, Expression /*only*/) {
        fold.store_results(equal(kernel_->lane, 0), fold_totals(chunks_));
      });
    });
  }

 private:
  /// A kernel in which each block takes whole `parts` of segments.
  void launch(std::string_view purpose, Expression parts,
              const std::function<void(BlockFold&, Expression part)>& contents) {
    const Expression count = builder_.let("count", segments_ * parts);
    host_.launch({purpose, count, threads_}, [&](Kernel& kernel) {
      kernel_ = &kernel;
      kernel.for_each_block(count, [&](Expression block) {
        const Expressions both = kernel.unflatten(block, {segments_, parts});
        segment_ = both[0];
        indices_ = kernel.unflatten(segment_, nest_.outer_widths());
        BlockFold fold(kernel, nest_, indices_, items_);
        contents(fold, both[1]);
      });
    });
  }

  Expression end_of(Expression chunk) {
    return builder_.let("end", minimum(width_, (chunk + 1) * size_));
  }

  Values totals_at(Expression chunk) const {
    Values places;
    for (const Value& array : totals_) {
      places.push_back(array.row({segment_, chunk}));
    }
    return places;
  }

  /// `packs` is null for a scan.
  void fold_chunks(const Packs* packs) {
    launch("fold", chunks_, [&](BlockFold& fold, Expression chunk) {
      const Expression begin = chunk * size_;
      const Values total = packs != nullptr ? fold.reduce(begin, end_of(chunk), *packs)
                                            : fold.reduce(begin, end_of(chunk), fold.iterations());
      builder_.branch(equal(kernel_->lane, 0),
                      [&] { write_all(lowering_, totals_at(chunk), total); });
      builder_.branch(both(packs != nullptr, equal(chunks_, 1)),
                      [&] { fold.store_results(equal(kernel_->lane, 0), total); });
    });
  }

  /// The fold of the segment's first chunks.
  Values fold_totals(Expression count) {
    return BlockFold(*kernel_, nest_, indices_, 1)
        .reduce(0, count,
                [&](Expression chunk, const Lowering::Finish& give) { give(totals_at(chunk)); });
  }

  Host& host_;
  const Nest& nest_;
  Lowering& lowering_;
  Builder& builder_;
  Expression width_;
  Expression size_;  ///< Of a chunk.
  Expression threads_;
  Expression segments_;
  Expression chunks_;  ///< In each segment.
  Expression items_;
  Values totals_;  ///< Of each chunk of each segment.
  // Within a kernel:
  Kernel* kernel_ = nullptr;
  Expression segment_;
  Expressions indices_;  ///< Of that segment.
};

}  // namespace

void launch_chunked_fold(Host& host, const Nest& nest) {
  ChunkedFold(host, nest).emit();
}

}  // namespace raido::loops::gpu
