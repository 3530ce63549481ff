#include "loops/lower/gpu/block.h"

#include "loops/layout.h"
#include "loops/lower/gpu/block_fold.h"
#include "loops/lower/gpu/thread.h"
#include "loops/lower/memory.h"

namespace raido::loops::gpu {
namespace {

/// Code that all of a block's threads run alike. A thread that left alone would hang the others at
/// their next barrier, so they tell each other through `stopped`, and then all leave together.
class Block : public Thread {
 public:
  Block(Lowering& lowering, Kernel& kernel)
      : Thread(lowering, kernel),
        alone_(lowering, kernel),
        stopped_(element(kernel.shared_array("stopped", Scalar::Bool, 1), 0)) {}

  void run(const Builder::Emit& contents) {
    const Temporarily together(lowering_.site, this);
    builder_.branch(equal(kernel_.lane, 0),
                    [&] { builder_.assign(stopped_, negated(kernel_.running)); });
    kernel_.barrier();
    builder_.add(Attempt{negated(stopped_), builder_.body([&] {
                           builder_.assign(kernel_.running, true);
                           contents();
                         })});
  }

  bool take(const ir::Statement& statement) override {
    if (statement.is<ir::Soac>()) {
      share_nest(statement);
    }
    return statement.is<ir::Soac>() || Thread::take(statement);
  }

  Value allocate(Scalar element, const Expressions& shape, std::string_view /*name*/,
                 bool /*escapes*/) override {
    return kernel_.allocate_in_pool(element, shape);
  }

  void store(const Value& place, Expression scalar) override {
    in_one_thread([&] { alone_.store(place, scalar); });
  }

  void in_one_thread(const Builder::Emit& contents) override {
    apart([&] { builder_.branch(equal(kernel_.lane, 0), contents); });
  }

  void copy(const Value& to, const Value& from) override {
    apart([&] {
      kernel_.for_each_in_block(
          to.shape, [&](const Expressions& at) { write(lowering_, to.row(at), from.row(at)); });
    });
  }

  bool passes_by_reference(const ir::Statement& /*statement*/, Operand /*array*/) const override {
    return false;
  }

 private:
  /// Lets each thread do its own part.
  void apart(const Builder::Emit& contents) {
    const int exits = kernel_.exits();
    kernel_.barrier();
    {
      const Temporarily on_its_own(lowering_.site, &alone_);
      contents();
    }
    const Expression may_have_failed = kernel_.exits() != exits;
    builder_.branch(both(may_have_failed, negated(kernel_.running)),
                    [&] { builder_.assign(stopped_, true); });
    kernel_.barrier();
    builder_.branch(both(may_have_failed, stopped_), [&] { builder_.add(Leave{}); });
  }

  void share_maps(const Nest& nest) {
    nest.for_stranded_checks(nest.levels.size(), [&](const Expressions& widths) {
      kernel_.for_each_in_block(widths, [&](const Expressions& indices) { nest.enter(indices); });
    });
    kernel_.for_each_in_block(nest.widths, [&](const Expressions& indices) { nest.run(indices); });
  }

  /// The block's threads all learn a reduction's result, so it needs no place.
  void share_nest(const ir::Statement& soac) {
    const Nest nest(lowering_, soac);
    Values reduced;
    apart([&] {
      if (nest.combiners.empty()) {
        share_maps(nest);
        return;
      }
      BlockFold fold(kernel_, nest, {}, 1);
      if (nest.prefixes.empty()) {
        reduced = fold.reduce(0, nest.widths[0], fold.iterations());
      } else {
        fold.scan(0, nest.widths[0], fold.variables(fold.identity()));
      }
    });
    auto next = reduced.begin();
    for (std::size_t position = 0; position < soac.results.size(); ++position) {
      lowering_.bind(soac.results[position],
                     soac.results[position]->is_array() ? nest.results[position] : *next++);
    }
  }

  Thread alone_;
  Expression stopped_;
};

}  // namespace

void launch_blocks(Host& host, const Nest& nest) {
  const Expression count = nest.lowering.builder.let("count", element_count(nest.widths));
  host.launch({"rows", count, nest.planned(nest.plan().threads)}, [&](Kernel& kernel) {
    Block(nest.lowering, kernel).run([&] {
      kernel.for_each_block(count,
                            [&](Expression row) { nest.run(kernel.unflatten(row, nest.widths)); });
    });
  });
}

}  // namespace raido::loops::gpu
