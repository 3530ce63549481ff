// Tiles are handed out in order, so a block only ever waits for one that is running. Each tile
// posts its own total at once, and the fold of everything up to it as soon as it knows that. Totals
// are posted as 32-bit *words*, on a board in global memory.

#include "loops/lower/gpu/block_fold.h"
#include "loops/lower/gpu/kernels.h"
#include "loops/lower/memory.h"

namespace raido::loops::gpu {
namespace {

int words_for(Scalar type) {
  return size_in_bytes(type) == 8 ? 2 : 1;
}

void pack_words(Builder& builder, const Values& values, Expression words) {
  int next = 0;
  for (const Value& value : values) {
    Expression bits = value.scalar ? value.scalar : Expression(Scalar::U32, 0);
    bits = is_float(value.element) ? reinterpret(bits, unsigned_of(value.element)) : bits;
    builder.assign(element(words, next++), convert(bits, Scalar::U32));
    if (words_for(value.element) == 2) {
      builder.assign(element(words, next++), convert(binary(Op::Shr, bits, 32), Scalar::U32));
    }
  }
}

void unpack_words(Builder& builder, Expression words, const Values& variables) {
  int next = 0;
  for (const Value& variable : variables) {
    const Scalar type = variable.element;
    Expression bits = convert(element(words, next++), unsigned_of(type));
    if (words_for(type) == 2) {
      bits =
          binary(Op::Or, bits, binary(Op::Shl, convert(element(words, next++), Scalar::U64), 32));
    }
    if (variable.scalar) {
      builder.assign(variable.scalar,
                     is_float(type) ? reinterpret(bits, type) : convert(bits, type));
    }
  }
}

class LookBack {
 public:
  LookBack(Kernel& kernel, const Nest& nest, Expression board)
      : kernel_(kernel),
        lowering_(nest.lowering),
        builder_(kernel.builder),
        nest_(nest),
        board_(board),
        is_last_lane_(equal(kernel.lane, kernel.warp - 1)),
        fold_(kernel, nest, {}, BlockFold::most_items(nest, kernel.threads)) {
    int words = 0;
    for (const Operand model : nest.neutral) {
      words += words_for(model->element());
      carried_.push_back(Value::dense(kernel.shared_array("carried", model->element(), 1), 0, {}));
    }
    words_ = kernel.private_array("words", Scalar::U32, words);
  }

  void scan(Expression tiles) {
    Expression number;
    const auto draw = [&] {
      number = builder_.let("tile", call(intrinsics::next_tile, {board_, tiles}));
      return less(number, tiles);
    };
    builder_.repeat(draw, [&] {
      const Expression first = builder_.let("first", number * fold_.tile_size());
      const BlockFold::Tile tile =
          fold_.fold_tile(first, nest_.widths[0], fold_.iterations(), true);
      builder_.branch(less(kernel_.lane, kernel_.warp), [&] { look_back(number, tile.total); });
      kernel_.barrier();
      fold_.finish_tile(tile, carried_);
    });
  }

 private:
  void post(Expression tile, bool is_inclusive, const Values& total) {
    builder_.branch(is_last_lane_, [&] {
      pack_words(builder_, total, words_);
      builder_.run(intrinsics::post_total,
                   {board_, tile, call(intrinsics::launch_number), is_inclusive, words_});
    });
  }

  /// Each lane reads the total of one earlier tile. Gives a bit for each whose total is inclusive.
  Expression read_window(Expression other, const Values& found) {
    const Expression is_inclusive = builder_.declare("is_inclusive", true);
    builder_.branch(at_most(0, other), [&] {
      builder_.assign(is_inclusive, call(intrinsics::await_total,
                                         {board_, other, call(intrinsics::launch_number), words_}));
      unpack_words(builder_, words_, found);
    });
    return call(intrinsics::vote, {is_inclusive});
  }

  /// A warp reads a window of earlier tiles at a time, until one of them is inclusive.
  void look_back(Expression tile, const Values& total) {
    post(tile, false, total);
    const Values found = fold_.variables(total);
    const Values earlier = fold_.variables(fold_.identity());
    const Expression other = builder_.declare("other", tile + kernel_.lane);
    builder_.repeat([&] {
      builder_.assign(other, other - kernel_.warp);
      const Expression inclusive = builder_.let("inclusive", read_window(other, found));
      const Expression is_covered = less(1, binary(Op::Shr, inclusive, kernel_.lane));
      builder_.branch(either(less(other, 0), is_covered),
                      [&] { write_all(lowering_, found, fold_.identity()); });
      fold_.scan_warp(found, kernel_.warp);
      fold_.combine_if(is_last_lane_, earlier, found, earlier);
      return equal(inclusive, 0);
    });
    fold_.combine_if(is_last_lane_, found, earlier, total);
    post(tile, true, found);
    builder_.branch(is_last_lane_, [&] { write_all(lowering_, carried_, earlier); });
  }

  Kernel& kernel_;
  Lowering& lowering_;
  Builder& builder_;
  const Nest& nest_;
  Expression board_;
  Expression is_last_lane_;
  BlockFold fold_;
  Values carried_;  ///< The fold of the tiles before this one, for the whole block to read.
  Expression words_;
};

}  // namespace

void launch_look_back_scan(Host& host, const Nest& nest) {
  Builder& builder = nest.lowering.builder;
  const Expression items = BlockFold::most_items(nest, call(intrinsics::block_size));
  const Expression tiles =
      builder.let("tiles", call(intrinsics::blocks_for, {nest.widths[0], items}));
  const Expression board =
      builder.let("board", call(intrinsics::board, {tiles, nest.neutral.size()}));
  host.launch({"scan", minimum(tiles, call(intrinsics::resident_blocks))},
              [&](Kernel& kernel) { LookBack(kernel, nest, board).scan(tiles); });
  nest.remark("LookBack", "scanned in one pass");
}

}  // namespace raido::loops::gpu
