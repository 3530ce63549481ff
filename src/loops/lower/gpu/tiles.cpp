// The steps of a contraction go through shared memory a *slab* at a time. While one slab is
// multiplied, the loads of the next are under way into registers.

#include "schedule/gpu/tiles.h"

#include "loops/layout.h"
#include "loops/lower/folds.h"
#include "loops/lower/gpu/kernels.h"
#include "loops/lower/memory.h"

namespace raido::loops::gpu {
namespace {

/// The threads in a tiled kernel's block, given the usual number.
Expression tiled_block(const target::Gpu& gpu, Expression usual) {
  const int smallest = gpu.smallest_tiled_block;
  return smallest > 0 ? maximum(usual, smallest) : usual;
}

class TileKernel {
 public:
  TileKernel(Kernel& kernel, const Nest& nest, const schedule::Contraction& contraction,
             int rows_per_thread)
      : kernel_(kernel),
        gpu_(kernel.gpu),
        nest_(nest),
        lowering_(nest.lowering),
        builder_(kernel.builder),
        contraction_(contraction),
        steps_(*contraction.reduction->as<ir::Soac>()),
        rows_per_thread_(rows_per_thread),
        threads_(tiled_block(gpu_, call(intrinsics::usual_threads))) {
    // A tiled kernel is never launched with a block size outside these bounds, but must still
    // compile.
    const Expression is_unused =
        either(less(threads_, gpu_.tile_threads), less(gpu_.largest_tiled_block, threads_));
    rows_of_threads_ = select(is_unused, 1, threads_ / gpu_.tile_threads);
    sides_[0].size = rows_of_threads_ * rows_per_thread;
    sides_[1].size = Expression(Scalar::I32, std::int64_t{gpu_.tile_threads} * gpu_.tile_registers);
    for (int which = 0; which < 2; ++which) {
      declare(sides_[which], contraction.sides[which]);
    }
    for (const Operand result : contraction.reduction->results) {
      sums_.push_back(
          kernel.private_array("sums", result->element(), rows_per_thread * gpu_.tile_registers));
    }
  }

  /// The last two of the indices count tiles, and the others are those of a batch.
  void compute_tile(Expressions indices) {
    for (int which = 2; which-- > 0; indices.pop_back()) {
      sides_[which].first = builder_.let("first", indices.back() * sides_[which].size);
    }
    batch_ = indices;
    for_each_register([&](Expression /*row*/, Expression /*column*/, const Values& sums) {
      write_all(lowering_, sums, lowering_.values(steps_.outputs[0].combiner.neutral));
    });
    kernel_.for_share(-gpu_.tile_steps, lowering_.scalar(steps_.width), gpu_.tile_steps,
                      [&](Expression first) {
                        kernel_.guarded([&] {
                          load(0, first + gpu_.tile_steps);
                          load(1, first + gpu_.tile_steps);
                          builder_.branch(at_most(0, first), [&] { multiply_slab(first); });
                        });
                        kernel_.barrier();
                        fill_slab(sides_[0]);
                        fill_slab(sides_[1]);
                        kernel_.barrier();
                      });
    kernel_.guarded([&] { store(); });
  }

 private:
  /// The rows' or the columns' values.
  struct Side {
    Operands values;
    Expression size;  ///< Of a tile.
    Expression pitch;
    Expressions slabs;
    Expressions loaded;
    Expression first;  ///< Of the current tile.
  };
  using EmitLoad = std::function<void(Expression item, Expression step, Expression line)>;
  using EmitRegister = std::function<void(Expression row, Expression column, const Values& sums)>;

  Expression loads_of(const Side& side) const {
    return divide_up(side.size * gpu_.tile_steps, threads_);
  }

  void declare(Side& side, const schedule::Contraction::Side& inputs) {
    side.values = inputs.values;
    // The padding spreads a column over the banks, and keeps rows aligned for wide loads.
    side.pitch = side.size + gpu_.tile_registers;
    for (const Operand value : side.values) {
      const Scalar type = value->element();
      side.slabs.push_back(kernel_.shared_array("slab", type, gpu_.tile_steps * side.pitch));
      side.loaded.push_back(builder_.array("loaded", Type::buffer(type, Space::Private),
                                           loads_of(side), {Expression(type, 0)}));
    }
  }

  Expressions indices_of(Expression row, Expression column) const {
    Expressions all = batch_;
    all.insert(all.end(), {row, column});
    return all;
  }

  /// Neighbouring threads take neighbouring elements of the arrays that the side reads.
  void for_each_load(const Side& side, const EmitLoad& contents) {
    const bool steps_are_near =
        ir::contains(ir::backward_slice(steps_.body, side.values), [&](const ir::Statement& each) {
          return each.is<ir::Index>() && each.as<ir::Index>()->indices.back() == steps_.index;
        });
    const Expression across = steps_are_near ? gpu_.tile_steps : side.size;
    const Expression count = side.size * gpu_.tile_steps;
    kernel_.for_items(loads_of(side), true, [&](Expression item) {
      const Expression at =
          builder_.let("at", convert(item * threads_ + kernel_.lane, Scalar::U32));
      const Expression near = convert(at % across, Scalar::I32);
      const Expression far = convert(at / across, Scalar::I32);
      // The device's compiler drops the test where the block's threads divide the count evenly.
      builder_.branch(either(equal(count % threads_, 0), less(at, count)), [&] {
        contents(item, steps_are_near ? near : far, steps_are_near ? far : near);
      });
    });
  }

  void load(int which, Expression first_step) {
    const Side& side = sides_[which];
    const ir::Body work = ir::backward_slice(
        steps_.body, ir::joined(side.values, contraction_.sides[which].certificates));
    for_each_load(side, [&](Expression item, Expression step, Expression line) {
      const Expression index = builder_.let("i", side.first + line);
      const Expression term = builder_.let("k", first_step + step);
      const auto keep = [&](const Values& given) {
        for (std::size_t position = 0; position < side.values.size(); ++position) {
          builder_.assign(element(side.loaded[position], item), given[position].scalar);
        }
      };
      builder_.branch(both(less(index, nest_.widths.end()[which - 2]),
                           less(term, lowering_.scalar(steps_.width))),
                      [&] {
                        nest_.enter(indices_of(which == 0 ? index : sides_[0].first, index));
                        lowering_.bind(nest_.last().index, Value::of(index));
                        lowering_.bind(steps_.index, Value::of(term));
                        lowering_.site->temporarily([&] { lowering_.lower_body(work, {}, keep); });
                      });
    });
  }

  void fill_slab(const Side& side) {
    for_each_load(side, [&](Expression item, Expression step, Expression line) {
      for (std::size_t position = 0; position < side.values.size(); ++position) {
        builder_.assign(element(side.slabs[position], step * side.pitch + line),
                        element(side.loaded[position], item));
      }
    });
  }

  /// Gives each of the thread's places in the tile, and the sums that it keeps for that place. They
  /// come in runs, so that the thread reads the operands of a run with one wide load.
  void for_each_register(const EmitRegister& contents) {
    const int run = gpu_.tile_registers;
    kernel_.for_items(rows_per_thread_, true, [&](Expression down) {
      kernel_.for_items(run, true, [&](Expression across) {
        Values sums;
        for (const Expression array : sums_) {
          sums.push_back(Value::dense(array, down * run + across, {}));
        }
        const Expression row =
            (down / run * rows_of_threads_ + kernel_.lane / gpu_.tile_threads) * run + down % run;
        contents(row, kernel_.lane % gpu_.tile_threads * run + across, sums);
      });
    });
  }

  void multiply_slab(Expression first) {
    nest_.enter(indices_of(sides_[0].first, 0));
    const Expression left = builder_.let("left", lowering_.scalar(steps_.width) - first);
    const auto multiply_steps = [&](Expression count, bool is_unrolled) {
      kernel_.for_items(count, is_unrolled, [&](Expression step) { multiply(step); });
    };
    builder_.branch(
        at_most(gpu_.tile_steps, left), [&] { multiply_steps(gpu_.tile_steps, true); },
        [&] { multiply_steps(left, false); });
  }

  void bind_side(const Side& side, Expression step, Expression line) {
    for (std::size_t position = 0; position < side.values.size(); ++position) {
      const Value place = Value::dense(side.slabs[position], step * side.pitch + line, {});
      lowering_.bind(side.values[position],
                     read(lowering_, place, side.values[position]->hint.text()));
    }
  }

  void multiply(Expression step) {
    for_each_register([&](Expression row, Expression column, const Values& sums) {
      bind_side(sides_[0], step, row);
      bind_side(sides_[1], step, column);
      fold_into(lowering_, steps_.outputs[0].combiner.lambda, sums,
                lowering_.evaluate(contraction_.core));
    });
  }

  void store() {
    for_each_register([&](Expression down, Expression across, const Values& sums) {
      const Expression row = builder_.let("row", sides_[0].first + down);
      const Expression column = builder_.let("column", sides_[1].first + across);
      builder_.branch(both(less(row, nest_.widths.end()[-2]), less(column, nest_.widths.back())),
                      [&] {
                        Values totals;
                        for (const Value& sum : sums) {
                          totals.push_back(read(lowering_, sum, "total"));
                        }
                        Knowing knowing(lowering_);
                        knowing.add(contraction_.reduction, totals);
                        nest_.run(indices_of(row, column));
                      });
    });
  }

  Kernel& kernel_;
  const target::Gpu& gpu_;
  const Nest& nest_;
  Lowering& lowering_;
  Builder& builder_;
  const schedule::Contraction& contraction_;
  const ir::Soac& steps_;
  int rows_per_thread_;
  Expression threads_;  ///< In a block, as a constant that can size arrays.
  Expression rows_of_threads_;
  std::array<Side, 2> sides_;
  Expressions batch_;
  Expressions sums_;
};

}  // namespace

void launch_tiles(Host& host, const Nest& nest) {
  const std::optional<schedule::Contraction> contraction =
      schedule::gpu::find_tileable(nest.levels);
  if (!contraction) {
    host.launch_over("map", nest.widths, [&](const Expressions& indices) { nest.run(indices); });
    return;
  }
  Builder& builder = nest.lowering.builder;
  const target::Gpu& gpu = *nest.lowering.target.gpu;
  const int rows_per_thread =
      gpu.tile_registers * (nest.plan().strategy == ir::Strategy::TallTiles ? 2 : 1);
  const Expression threads = tiled_block(gpu, call(intrinsics::block_size));
  const Expression height = threads / gpu.tile_threads * rows_per_thread;
  Expressions grid = nest.widths;
  grid.end()[-2] = builder.let("tiles", divide_up(grid.end()[-2], height));
  grid.back() = builder.let("tiles", divide_up(grid.back(), gpu.tile_threads * gpu.tile_registers));
  const Expression count = builder.let("count", element_count(grid));
  const bool has_usual_size = gpu.smallest_tiled_block == 0;
  host.launch({"tiles", count, has_usual_size ? 0 : threads}, [&](Kernel& kernel) {
    TileKernel tiles(kernel, nest, *contraction, rows_per_thread);
    kernel.for_each_block(
        count, [&](Expression block) { tiles.compute_tile(kernel.unflatten(block, grid)); });
  });
}

}  // namespace raido::loops::gpu
