#include "loops/lower/gpu/transposes.h"

#include <algorithm>

#include "loops/layout.h"
#include "loops/lower/gpu/kernels.h"
#include "loops/lower/memory.h"
#include "schedule/gpu/tiles.h"

namespace raido::loops::gpu {
namespace {

/// The dimension whose elements are adjacent; the rank if there is none.
std::size_t adjacent_dimension(const Value& array) {
  const auto found = std::find(array.strides.rbegin(), array.strides.rend(), Expression(1));
  return found == array.strides.rend() ? array.strides.size() : array.strides.rend() - found - 1;
}

/// A kernel over an index space, which loads along one dimension and goes on along another.
struct Transposition {
  using Use = std::function<void(const Expressions& indices, const Values& slots)>;

  Expressions shape;
  std::size_t loaded_along = 0;
  std::size_t used_along = 0;
  std::vector<Scalar> elements;

  /// `load` fills the slots for some indices, and `use` finds them filled.
  void launch(Lowering& lowering, Host& host, const Use& load, const Use& use) const {
    const int square = lowering.target.gpu->square;
    Expressions grid = shape;
    for (const std::size_t side : {loaded_along, used_along}) {
      grid[side] = lowering.builder.let("tiles", divide_up(shape[side], square));
    }
    const Expression count = lowering.builder.let("count", element_count(grid));
    host.launch({"transpose", count}, [&](Kernel& kernel) {
      Expressions tiles;
      for (const Scalar element : elements) {
        // The padding keeps a column of the tile out of one bank.
        tiles.push_back(kernel.shared_array("tile", element, square * (square + 1)));
      }
      kernel.for_each_block(count, [&](Expression block) {
        const Expressions corner = kernel.unflatten(block, grid);
        sweep(kernel, corner, tiles, true, load);
        sweep(kernel, corner, tiles, false, use);
      });
    });
  }

  void sweep(Kernel& kernel, const Expressions& corner, const Expressions& tiles, bool loads,
             const Use& contents) const {
    const int square = kernel.gpu.square;
    const auto take = [&](Expression item) {
      const Expression at = kernel.builder.let("at", item * kernel.threads + kernel.lane);
      const Expression column = loads ? at % square : at / square;
      const Expression row = loads ? at / square : at % square;
      Expressions indices = corner;
      indices[loaded_along] = corner[loaded_along] * square + column;
      indices[used_along] = corner[used_along] * square + row;
      Values slots;
      for (const Expression tile : tiles) {
        slots.push_back(Value::dense(tile, row * (square + 1) + column, {}));
      }
      const Expression exists = both(less(indices[loaded_along], shape[loaded_along]),
                                     less(indices[used_along], shape[used_along]));
      kernel.builder.branch(both(less(at, square * square), exists),
                            [&] { contents(indices, slots); });
    };
    kernel.guarded(
        [&] { kernel.for_items(divide_up(square * square, kernel.threads), true, take); });
    kernel.barrier();
  }
};

}  // namespace

void copy_strided(Lowering& lowering, Host& host, const Value& to, const Value& from) {
  const Transposition tiles{
      from.shape, adjacent_dimension(from), adjacent_dimension(to), {to.element}};
  Expression pays = false;
  if (tiles.loaded_along != tiles.used_along &&
      std::max(tiles.loaded_along, tiles.used_along) < from.shape.size()) {
    pays = at_most(lowering.target.gpu->square / 2,
                   minimum(from.shape[tiles.loaded_along], from.shape[tiles.used_along]));
  }
  const auto load = [&](const Expressions& at, const Values& slots) {
    write(lowering, slots[0], from.row(at));
  };
  const auto use = [&](const Expressions& at, const Values& slots) {
    write(lowering, to.row(at), slots[0]);
  };
  const auto directly = [&](const Expressions& at) { write(lowering, to.row(at), from.row(at)); };
  lowering.builder.branch(
      pays, [&] { tiles.launch(lowering, host, load, use); },
      [&] { host.launch_over("copy", from.shape, directly); });
}

Columns::Columns(Lowering& lowering, const Value& array, int dimension, Expression condition)
    : chosen(array) {
  Builder& builder = lowering.builder;
  Expressions shape = array.shape;
  std::rotate(shape.begin() + dimension, shape.begin() + dimension + 1, shape.end());
  const Expression block = new_block_if(lowering, condition, shape, array);

  moved = Value::dense(contents(block, array.buffer->type), 0, shape);
  std::rotate(moved.strides.begin() + dimension, moved.strides.end() - 1, moved.strides.end());
  moved.shape = array.shape;

  chosen.block = block;
  chosen.buffer = moved.buffer;
  chosen.offset = builder.let("offset", select(condition, 0, array.offset));
  for (std::size_t each = 0; each < shape.size(); ++each) {
    chosen.strides[each] =
        builder.let("stride", select(condition, moved.strides[each], array.strides[each]));
  }
}

void launch_transposed(Host& host, const Nest& nest) {
  Lowering& lowering = nest.lowering;
  const auto [reads, across] = schedule::gpu::find_transposed_reads(nest.levels, lowering.flow);
  if (reads.empty()) {
    host.launch_over("map", nest.widths, [&](const Expressions& indices) { nest.run(indices); });
    return;
  }
  Transposition tiles{nest.widths, across, nest.widths.size() - 1};
  for (const ir::Statement* each : reads) {
    tiles.elements.push_back(each->result()->element());
  }
  const auto load = [&, &reads = reads](const Expressions& indices, const Values& slots) {
    nest.enter(indices);
    lowering.bind(nest.last().index, Value::of(indices.back()));
    for (std::size_t position = 0; position < reads.size(); ++position) {
      lowering.lower(*reads[position]);
      write(lowering, slots[position], lowering.value(reads[position]->result()));
    }
  };
  const auto use = [&, &reads = reads](const Expressions& indices, const Values& slots) {
    Knowing knowing(lowering);
    for (std::size_t position = 0; position < reads.size(); ++position) {
      knowing.add(reads[position],
                  {read(lowering, slots[position], reads[position]->result()->hint.text())});
    }
    nest.run(indices);
  };
  tiles.launch(lowering, host, load, use);
}

}  // namespace raido::loops::gpu
