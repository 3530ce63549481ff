#include "loops/lower/gpu/histograms.h"

#include <algorithm>

#include "loops/layout.h"
#include "loops/lower/folds.h"
#include "loops/lower/gpu/thread.h"
#include "loops/lower/memory.h"

namespace raido::loops::gpu {
namespace {

/// Whether the nest does nothing but update the histogram, and so cheaply that it may do so again.
bool may_repeat(const Nest& nest) {
  constexpr int most_statements = 40;
  const ir::Body& body = nest.last().body;
  return nest.level(0).outputs.size() == 1 && !schedule::has_loops(body) &&
         ir::size_of(body) <= most_statements;
}

}  // namespace

Histogram::Histogram(Host& host, Nest& nest, Expression updates)
    : host_(host),
      nest_(nest),
      lowering_(nest.lowering),
      builder_(lowering_.builder),
      updates_(updates) {
  const ir::Statement& top = *nest.levels[0];
  const auto is_plain = [](const Value& array) {
    return array.element != Scalar::Unit && array.is_dense();
  };
  for (const ir::BoundOutput& output : ir::outputs_of(top)) {
    const std::span<Value> arrays(&nest.targets[output.results.data() - top.results.data()],
                                  output.results.size());
    if (combiner_ == nullptr && output->kind == ir::OutputKind::Accumulate &&
        !output->combiner.empty() && !schedule::has_array(output->combiner.neutral) &&
        std::ranges::all_of(arrays, is_plain)) {
      combiner_ = &output->combiner;
      targets_ = arrays;
    }
  }
  if (combiner_ == nullptr) {
    return;
  }
  bins_ = builder_.let("bins", element_count(targets_[0].shape));
  for (const Value& target : targets_) {
    results_.push_back(target.reshaped({bins_}));
  }
  if (targets_.size() == 1) {
    plan_shared_copies();
  }
  open_global_copies();
}

Expression Histogram::bin_bytes() const {
  int bytes = 0;
  for (const Value& result : results_) {
    bytes += size_in_bytes(result.element);
  }
  return bytes;
}

void Histogram::plan_shared_copies() {
  passes_ = builder_.let("passes", call(intrinsics::histogram_passes,
                                        {bins_, bin_bytes(), updates_, may_repeat(nest_)}));
  bins_in_pass_ = builder_.let("bins_in_pass",
                               select(less(0, passes_), divide_up(bins_, maximum(passes_, 1)), 0));
  shared_copies_ = builder_.let(
      "copies", call(intrinsics::shared_copies, {bins_in_pass_, bin_bytes(), updates_}));
  nest_.remark("BlockHistogram", "each block fills copies of a small histogram");
}

void Histogram::open_global_copies() {
  // Every device has room for so few bins in shared memory, so their kernels can be left out.
  constexpr std::int64_t few_bytes = 16 << 10;
  if (targets_.size() == 1 && (bins_ * bin_bytes())->integer_or(INT64_MAX) <= few_bytes) {
    return;
  }
  const Expression wanted = call(intrinsics::global_copies, {bins_, bin_bytes(), updates_});
  global_copies_ = builder_.let("copies", select(less(0, passes_), 1, wanted));
  const Expression has_spares = less(1, global_copies_);
  for (Value& target : targets_) {
    const Expression block = new_block_if(lowering_, has_spares, {global_copies_, bins_}, target);
    spares_.push_back(
        Value::dense(contents(block, target.buffer->type), 0, {global_copies_, bins_}));
    target.buffer = spares_.back().buffer;
    target.offset = builder_.let("offset", select(has_spares, 0, target.offset));
    host_.updated.push_back(block);
  }
  builder_.branch(has_spares, [&] {
    host_.launch_over("clear", {global_copies_ * bins_}, [&](const Expressions& at) {
      for (std::size_t position = 0; position < spares_.size(); ++position) {
        builder_.assign(element(spares_[position].buffer, at[0]),
                        lowering_.scalar(combiner_->neutral[position]));
      }
    });
  });
}

Expression Histogram::blocks(Expression otherwise) const {
  if (passes_->is(0)) {
    return otherwise;
  }
  return select(less(0, passes_), call(intrinsics::histogram_blocks, {bins_in_pass_, updates_}),
                otherwise);
}

void Histogram::run(Kernel& kernel, const Builder::Emit& updates) {
  if (!spares_.empty()) {
    const Expression own = kernel.lane % convert(global_copies_, Scalar::I32);
    for (Value& target : targets_) {
      target.offset = builder_.let("offset", target.offset + own * bins_);
    }
  }
  if (passes_->is(0)) {
    updates();
    return;
  }
  const Value copies =
      kernel.allocate_in_pool(results_[0].element, {bins_in_pass_, shared_copies_});
  builder_.count(
      0, maximum(passes_, 1), [&](Expression pass) { run_pass(kernel, copies, pass, updates); },
      Unrolling::Never);
}

/// The copies of a bin lie side by side, and so in different banks.
void Histogram::run_pass(Kernel& kernel, const Value& copies, Expression pass,
                         const Builder::Emit& updates) {
  const Expression first = builder_.let("first", pass * bins_in_pass_);
  const Expression own = kernel.lane % convert(shared_copies_, Scalar::I32);
  Contention& contention = targets_[0].contention;
  contention.has_copy = less(0, passes_);
  contention.copy = window(copies.buffer, builder_.let("own", copies.offset + own));
  contention.copy_start = builder_.let("start", targets_[0].offset + first);
  contention.copy_bins = bins_in_pass_;
  contention.copy_spacing = shared_copies_;

  kernel.for_each_in_block({bins_in_pass_ * shared_copies_}, [&](const Expressions& at) {
    builder_.assign(element(copies.buffer, copies.offset + at[0]),
                    lowering_.scalar(combiner_->neutral[0]));
  });
  kernel.barrier();
  updates();
  kernel.barrier();
  kernel.for_each_in_block({minimum(bins_in_pass_, bins_ - first)}, [&](const Expressions& bin) {
    const Value total = new_state(lowering_, copies.row({bin[0], 0}), "total");
    builder_.count(1, shared_copies_, [&](Expression copy) {
      fold_into(lowering_, combiner_->lambda, {total}, {copies.row({bin[0], copy})});
    });
    // Floats are always added, since a neutral element may equal a number with other bits.
    const Expression matters =
        is_float(total.element)
            ? true
            : binary(Op::Ne, total.scalar, lowering_.scalar(combiner_->neutral[0]));
    builder_.branch(matters, [&] {
      update_atomically(lowering_, combiner_->lambda, results_[0].row(first + bin[0]).first(),
                        total.scalar);
    });
  });
  kernel.barrier();
}

void Histogram::merge_global_copies() const {
  if (spares_.empty()) {
    return;
  }
  const auto merge = [&](const Expressions& bin) {
    Values places;
    Values totals;
    for (const Value& result : results_) {
      totals.push_back(new_state(lowering_, places.emplace_back(result.row(bin)), "total"));
    }
    builder_.count(0, global_copies_, [&](Expression copy) {
      Values parts;
      for (const Value& spare : spares_) {
        parts.push_back(spare.row({copy, bin[0]}));
      }
      fold_into(lowering_, combiner_->lambda, totals, parts);
    });
    write_all(lowering_, places, totals);
  };
  builder_.branch(less(1, global_copies_), [&] { host_.launch_over("merge", {bins_}, merge); });
}

}  // namespace raido::loops::gpu
