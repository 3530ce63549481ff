#include "loops/layout.h"
#include "loops/lower/gpu/kernels.h"
#include "loops/lower/gpu/packs.h"
#include "loops/lower/gpu/thread.h"
#include "loops/lower/gpu/transposes.h"
#include "loops/lower/memory.h"
#include "schedule/gpu/layouts.h"

namespace raido::loops::gpu {
namespace {

/// The nest's first histogram of single numbers, which each block fills in its own memory if it
/// turns out small enough.
class BlockHistogram {
 public:
  BlockHistogram(Nest& nest, Expression updates) : lowering_(nest.lowering) {
    const ir::Statement& top = *nest.levels[0];
    for (const ir::BoundOutput& output : ir::outputs_of(top)) {
      Value& array = nest.targets[output.results.data() - top.results.data()];
      if (bins_ == nullptr && output->kind == ir::OutputKind::Accumulate && output->count == 1 &&
          !output->combiner.empty() && output->depth == output.results[0]->rank() &&
          size_in_bytes(array.element) >= 4 && array.is_dense()) {
        combiner_ = &output->combiner;
        bins_ = &array;
      }
    }
    if (bins_ != nullptr) {
      const Expression count = element_count(bins_->shape);
      const Expression suits = both(at_most(count, capacity()), at_most(4 * count, updates));
      bins_->contention.has_copy = lowering_.builder.let("has_copy", suits);
      bins_->contention.copy_start = bins_->offset;
      nest.remark("BlockHistogram", "each block fills a copy of a small histogram");
    }
  }

  Expression blocks(Expression updates, Expression otherwise) const {
    if (bins_ == nullptr) {
      return otherwise;
    }
    return select(bins_->contention.has_copy,
                  call(intrinsics::histogram_blocks, {product(bins_->shape), updates}), otherwise);
  }

  void clear(Kernel& kernel) {
    if (bins_ != nullptr) {
      const Expression copy = bins_->contention.copy =
          kernel.shared_array("bins", bins_->element, capacity());
      for_each_bin(kernel, [&](Expression bin) {
        kernel.builder.assign(element(copy, bin), lowering_.scalar(combiner_->neutral[0]));
      });
      kernel.barrier();
    }
  }

  void add_to_result(Kernel& kernel) const {
    if (bins_ != nullptr) {
      kernel.barrier();
      for_each_bin(kernel, [&](Expression bin) {
        const Expression own = kernel.builder.let("own", element(bins_->contention.copy, bin));
        update_atomically(lowering_, combiner_->lambda, element(bins_->buffer, bins_->offset + bin),
                          own);
      });
    }
  }

 private:
  Expression capacity() const {
    return call(intrinsics::histogram_bytes) / size_in_bytes(bins_->element);
  }

  void for_each_bin(Kernel& kernel, const Builder::EmitFor& contents) const {
    const Expression count = select(bins_->contention.has_copy, product(bins_->shape), 0);
    kernel.guarded([&] { kernel.for_share(kernel.lane, count, kernel.threads, contents); });
  }

  Lowering& lowering_;
  const ir::Combiner* combiner_ = nullptr;
  Value* bins_ = nullptr;  ///< Among the nest's targets.
};

void run_elements(Kernel& kernel, const Nest& nest, const Packs& packs, Expression count) {
  if (nest.levels.size() == 1) {
    kernel.guarded([&] {
      packs.run_share(kernel, {0, count, kernel.thread, kernel.all_threads}, nest.targets, nullptr);
    });
    return;
  }
  const auto in_packs = [&] {
    Expressions shape = nest.widths;
    shape.back() = kernel.builder.let("packs", shape.back() / packs.size);
    kernel.for_each_in_grid(count / packs.size, [&](Expression flat) {
      const Expressions indices = kernel.unflatten(flat, shape);
      packs.run(kernel, indices.back() * packs.size, nest.enter(indices), nullptr);
    });
  };
  kernel.builder.branch(packs.are_aligned, in_packs, [&] {
    kernel.for_each_in_grid(
        count, [&](Expression flat) { nest.run(kernel.unflatten(flat, nest.widths)); });
  });
}

void launch_elements(Host& host, Nest& nest) {
  const Expression count = nest.lowering.builder.let("count", element_count(nest.widths));
  BlockHistogram histogram(nest, count);
  const Packs packs(nest);
  const Expression blocks =
      call(intrinsics::blocks_for, {count, select(packs.are_aligned, packs.size, 1)});
  host.launch({"map", histogram.blocks(count, blocks)}, [&](Kernel& kernel) {
    histogram.clear(kernel);
    run_elements(kernel, nest, packs, count);
    histogram.add_to_result(kernel);
  });
}

}  // namespace

void launch_map(Host& host, Nest& nest) {
  if (nest.plan().by_columns == nullptr) {
    launch_elements(host, nest);
    return;
  }
  const Expression by_columns = nest.planned(nest.plan().by_columns);
  std::vector<std::pair<Value, Value>> copies;
  for (const Operand result : schedule::gpu::results_with_long_rows(nest.levels)) {
    Value& target = nest.targets[ir::position_of(result, nest.levels[0]->results)];
    const Columns columns(nest.lowering, target, static_cast<int>(nest.levels.size()) - 1,
                          by_columns);
    copies.emplace_back(std::exchange(target, columns.chosen), columns.moved);
  }
  launch_elements(host, nest);
  nest.lowering.builder.branch(by_columns, [&] {
    for (const auto& [rows, columns] : copies) {
      copy(nest.lowering, rows, columns);
    }
  });
}

}  // namespace raido::loops::gpu
