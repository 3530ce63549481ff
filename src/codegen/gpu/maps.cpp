// The kernels of nests that only collect and accumulate: a thread takes each element.

#include <algorithm>

#include "codegen/gpu/layout.h"
#include "codegen/gpu/packs.h"

namespace raido::codegen::gpu {
namespace {

/// A histogram that each block fills in its own memory, if it turns out small enough.
class BlockHistogram {
 public:
  BlockHistogram(Nest& nest, const Code& updates) : emitter_(nest.emitter) {
    for (const ir::BoundOutput& output : ir::outputs_of(*nest.levels[0])) {
      Value& array = nest.targets[output.results.data() - nest.levels[0]->results.data()];
      if (combiner_ == nullptr && output->kind == ir::OutputKind::Accumulate &&
          output->count == 1 && !output->combiner.empty() &&
          output->depth == output.results[0]->rank() && size_in_bytes(array.element) >= 4 &&
          array.is_dense()) {
        combiner_ = &output->combiner;
        array.has_copy = emitter_.out.constant(
            "rd_bool", "has_copy",
            fmt::format("rd_suits_block({}, {}, {})", element_count(array.shape),
                        size_in_bytes(array.element), updates));
        array.copy = emitter_.out.name("bins");
        array.copy_start = array.text;
        bins_ = array;
        nest.count("BlockHistogram");
      }
    }
  }

  Code blocks(const Code& updates, const Code& otherwise) const {
    return combiner_ == nullptr
               ? otherwise
               : fmt::format("{} ? rd_histogram_blocks(worker, {}, {}) : {}", bins_.has_copy,
                             product(bins_.shape), updates, otherwise);
  }

  void clear() const {
    if (combiner_ != nullptr) {
      emitter_.declare_shared(
          bins_.element, bins_.copy,
          fmt::format("[RD_HISTOGRAM_BYTES / {}]", size_in_bytes(bins_.element)));
      for_each_bin([&](const Code& bin) {
        emitter_.out.line("{}[{}] = {};", bins_.copy, bin, emitter_.text(combiner_->neutral[0]));
      });
      emitter_.out.line("rd_barrier();");
    }
  }

  void add_to_result() const {
    if (combiner_ != nullptr) {
      emitter_.out.line("rd_barrier();");
      for_each_bin([&](const Code& bin) {
        const Value place = dense_view(bins_.element, bins_.memory, plus(bins_.text, bin), {});
        const Value own =
            emitter_.named(bins_.element, "own", fmt::format("{}[{}]", bins_.copy, bin));
        emitter_.update_atomically(combiner_->lambda, place, own, false);
      });
    }
  }

 private:
  void for_each_bin(const std::function<void(const Code&)>& contents) const {
    emitter_.guarded([&] {
      emitter_.for_share("RD_LANE", either(bins_.has_copy, product(bins_.shape), "0"), "threads",
                         contents);
    });
  }

  Emitter& emitter_;
  const ir::Combiner* combiner_ = nullptr;
  Value bins_;
};

void run_elements(const Nest& nest, const Packs& packs, const Code& count) {
  Emitter& emitter = nest.emitter;
  if (nest.levels.size() == 1) {
    emitter.guarded(
        [&] { packs.run_share("0", count, "RD_THREAD", "RD_THREADS", nest.targets, nullptr); });
    return;
  }
  const auto in_packs = [&] {
    Codes shape = nest.widths;
    shape.back() = emitter.number("packs", fmt::format("{} / {}", shape.back(), packs.size));
    emitter.for_each_in_grid(fmt::format("{} / {}", count, packs.size), [&](const Code& flat) {
      const Codes indices = emitter.unflatten(flat, shape);
      packs.run(times(indices.back(), packs.size), nest.enter(indices), nullptr);
    });
  };
  emitter.out.branch(packs.aligned, in_packs, [&] {
    emitter.for_each_in_grid(
        count, [&](const Code& flat) { nest.run(emitter.unflatten(flat, nest.widths)); });
  });
}

void emit_plain_map(Nest& nest) {
  Emitter& emitter = nest.emitter;
  const Code count = emitter.number("count", element_count(nest.widths));
  const BlockHistogram histogram(nest, count);
  const Packs packs(nest);
  const Code blocks =
      fmt::format("rd_blocks_for(worker, {}, {})", count, either(packs.aligned, packs.size, "1"));
  emitter.launch({"map", nest.location(), histogram.blocks(count, blocks)}, [&] {
    histogram.clear();
    run_elements(nest, packs, count);
    histogram.add_to_result();
  });
}

}  // namespace

void emit_map(Nest& nest) {
  const TransposedReads transposed(nest);
  nest.emitter.out.branch(
      transposed.pays(), [&] { transposed.emit(); },
      [&] {
        nest.emitter.in_scope([&] { with_coalesced_rows(nest, [&] { emit_plain_map(nest); }); });
      });
}

}  // namespace raido::codegen::gpu
