// The `plan-kernels` pass, which passes.h describes.

#include <algorithm>

#include "schedule/gpu/host.h"
#include "schedule/gpu/passes.h"
#include "schedule/gpu/tiles.h"

namespace raido::schedule::gpu {
namespace {

using ir::Op;
using ir::Strategy;
using Source = ir::Tuning::Source;

class KernelPlanner {
 public:
  KernelPlanner(ir::Builder& builder, const Statement& nest, const Flow& flow, Workspace& workspace)
      : builder_(builder),
        top_(nest),
        levels_(levels_of(nest)),
        widths_(widths_of(levels_)),
        flow_(flow),
        gpu_(*workspace.target->gpu),
        workspace_(workspace) {}

  Operands emit() {
    const ir::Soac& last = *levels_.back()->as<ir::Soac>();
    if (last.schedule == ir::Schedule::Block) {
      return emit_planned(builder_, top_, last.schedule, plan_blocks());
    }
    if (folds(levels_)) {
      remark(ir::is_stream(last) ? "SegScan" : "SegRed");
      return emit_planned(builder_, top_, last.schedule, plan_folds());
    }
    remark("SegMap");
    const Version untiled = [&] { return emit_untiled(); };
    const std::optional<Contraction> nest = find_tileable(levels_);
    if (!nest) {
      return untiled();
    }
    remark("Tiled", "tiled as a contraction");
    const Version tiled = [&] {
      return emit_versions(builder_, suits_tall_tiles(*nest), copy_with(Strategy::TallTiles),
                           copy_with(Strategy::Tiles));
    };
    return emit_versions(builder_, suits_tiles(), tiled, untiled);
  }

 private:
  void remark(std::string_view name, std::string message = "") {
    workspace_.remarks.push_back({top_.location, std::move(message), name});
  }

  Operand number(std::int64_t value) { return builder_.i64(value); }
  Operand least(Operand x, Operand y) { return builder_.op(Op::Min, {x, y}); }
  Operand most(Operand x, Operand y) { return builder_.op(Op::Max, {x, y}); }
  Operand over(Operand x, Operand y) { return builder_.op(Op::Quot, {x, y}); }
  Operand block_size() { return machine_size(builder_, Source::BlockSize); }

  Version copy_with(Strategy strategy) {
    return [this, strategy] {
      const Statement* copy = ir::Rewriter(builder_).rebuild(top_);
      return emit_planned(builder_, *copy, ir::Schedule::Parallel, {strategy});
    };
  }

  /// A block size for this many iterations: rounded up to whole warps, and at most the usual size.
  Operand threads_for(Operand iterations) {
    const Operand usual = block_size();
    const Operand warps =
        divide_up(builder_, least(most(iterations, number(1)), usual), number(gpu_.warp));
    return least(usual, builder_.times(warps, number(gpu_.warp)));
  }

  /// The most iterations of any nest that a block shares.
  Operand widest_nest(const ir::Body& body) {
    Operand widest = number(0);
    for (const Statement* statement : body.statements) {
      if (statement->is<ir::Soac>()) {
        widest = most(widest, capped_product(builder_, widths_of(levels_of(*statement))));
      } else {
        ir::for_each_body(
            *statement, [&](const ir::Body& inner) { widest = most(widest, widest_nest(inner)); });
      }
    }
    return widest;
  }

  ir::Plan plan_blocks() {
    const Beside beside(builder_, top_);
    return {.threads = threads_for(widest_nest(levels_.back()->as<ir::Soac>()->body))};
  }

  /// There are enough chunks to fill the device twice, unless a thread would then have fewer than
  /// eight iterations. A chunk is whole warps, so that it is aligned for wide loads.
  ir::Plan plan_folds() {
    const Beside beside(builder_, top_);
    const Operand width = widths_.back();
    const Operand per_thread = number(8);
    const Operand segments =
        capped_product(builder_, OperandSpan(widths_).first(widths_.size() - 1));
    const Operand blocks = builder_.times(machine_size(builder_, Source::Blocks), number(2));
    const Operand chunks = most(number(1), over(blocks, most(segments, number(1))));
    const Operand shortest = least(width, builder_.times(block_size(), per_thread));
    const Operand size = most(builder_.minus(shortest, number(1)), over(width, chunks));
    const Operand warps = builder_.plus(over(size, number(gpu_.warp)), number(1));
    return {.threads = threads_for(over(width, per_thread)),
            .chunk = builder_.times(warps, number(gpu_.warp))};
  }

  Operand suits_tiles() {
    const Beside beside(builder_, top_);
    const Operand side = number(gpu_.tile_threads);
    const int smallest = gpu_.smallest_tiled_block;
    const Operand threads = smallest > 0 ? most(block_size(), number(smallest)) : block_size();
    const Operand has_whole_rows = builder_.equal(builder_.op(Op::Rem, {threads, side}), number(0));
    const Operand fits = builder_.at_most(threads, number(gpu_.largest_tiled_block));
    return builder_.both(builder_.both(has_whole_rows, fits),
                         builder_.at_most(side, least(widths_.end()[-2], widths_.back())));
  }

  /// Taller tiles load less for each product, but need registers, and enough results to keep the
  /// device busy.
  Operand suits_tall_tiles(const Contraction& nest) {
    const Beside beside(builder_, top_);
    const Operands loaded = ir::joined(nest.sides[0].values, nest.sides[1].values);
    const Operands all = ir::joined(loaded, nest.reduction->results);
    const auto is_small = [](Operand each) { return size_in_bytes(each->element()) <= 4; };
    if (!gpu_.has_many_registers || all.size() > 3 || !std::ranges::all_of(all, is_small)) {
      return builder_.context.boolean(false);
    }
    const Operand rows_of_threads = over(block_size(), number(gpu_.tile_threads));
    const Operand height =
        builder_.times(rows_of_threads, number(std::int64_t{2} * gpu_.tile_registers));
    const Operand area =
        builder_.times(height, number(std::int64_t{gpu_.tile_threads} * gpu_.tile_registers));
    const Operand processors = machine_size(builder_, Source::Processors);
    const Operand enough = builder_.times(over(processors, number(8)), number(7));
    return builder_.both(
        builder_.at_most(height, widths_.end()[-2]),
        builder_.at_most(builder_.times(enough, area), capped_product(builder_, widths_)));
  }

  Operands emit_untiled() {
    const TransposedReads transposed = find_transposed_reads(levels_, flow_);
    if (transposed.reads.empty()) {
      return copy_with(Strategy::Plain)();
    }
    remark("Transposed", "its reads are transposed in shared memory");
    return emit_versions(builder_, fills_squares(widths_[transposed.across]),
                         copy_with(Strategy::Transposed), copy_with(Strategy::Plain));
  }

  Operand fills_squares(Operand across) {
    const Beside beside(builder_, top_);
    return builder_.at_most(number(gpu_.square / 2), least(across, widths_.back()));
  }

  ir::Builder& builder_;
  const Statement& top_;
  Statements levels_;
  Operands widths_;
  const Flow& flow_;
  const target::Gpu& gpu_;
  Workspace& workspace_;
};

}  // namespace

ir::Program plan_kernels(const ir::Program& program, Workspace& workspace) {
  const Flow flow(program);
  return rewrite_nests(program, workspace.context,
                       [&](ir::Builder& builder, const Statement& nest) {
                         return KernelPlanner(builder, nest, flow, workspace).emit();
                       });
}

}  // namespace raido::schedule::gpu
