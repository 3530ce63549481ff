#pragma once

#include "loops/lower/lowering.h"

namespace raido::loops::gpu {

/// The kernel that is being lowered: its memory, and the ways in which its threads share work.
///
/// A thread that fails stops `running`, and leaves only the innermost guarded code, so that it
/// still reaches every barrier. Its arrays of unknown size are on a *heap*, which works as a stack.
class Kernel {
 public:
  using EmitAt = std::function<void(const Expressions& indices)>;

  /// If it `has_usual_size`, the device's compiler knows how many threads a block has.
  Kernel(Lowering& lowering, bool has_usual_size);

  Lowering& lowering;
  Builder& builder;
  const target::Gpu& gpu;
  const Expression threads;  ///< In a block, as an `i32`.
  const Expression lane;     ///< This thread's number among those.
  const Expression warp;     ///< The threads in a warp, as an `i32`.
  const Expression thread;   ///< Its number in the grid, as an `i64`.
  const Expression all_threads;
  const Expression running;
  const Expression top;  ///< How many slots of its heap are in use.

  /// Emits the launch, given the statements that were emitted for its threads.
  void emit(Launch launch, Body body);
  /// Has the host compute a value ahead of the launch.
  Expression from_host(Expression value);
  /// Has the host copy one of its tables to the device for the time of the launch.
  Expression sent_from_host(Expression table, std::int64_t count);

  // ---- Control

  /// How many places can fail so far.
  int exits() const { return exits_; }
  void give_up();
  /// Runs code in a thread that has not failed.
  void guarded(const Builder::Emit& contents);
  void barrier() { builder.run(intrinsics::barrier); }

  /// A loop over a thread's share of some work. Few have trips enough to be worth unrolling.
  void for_share(Expression first, Expression end, Expression step,
                 const Builder::EmitFor& contents, Unrolling unrolling = Unrolling::Never);
  /// A loop with a count that the device's compiler knows, or that is small.
  void for_items(Expression count, bool is_unrolled, const Builder::EmitFor& contents);
  void for_each_in_grid(Expression count, const Builder::EmitFor& contents);
  void for_each_in_block(const Expressions& shape, const EmitAt& contents);
  /// Gives each block some of this many tasks.
  void for_each_block(Expression count, const Builder::EmitFor& contents);
  Expressions unflatten(Expression flat, const Expressions& shape);

  // ---- Memory

  /// A dense view of the heap, which starts at this offset.
  Value heap_view(Scalar element, Expression offset, const Expressions& shape) const;
  Value allocate_on_heap(Scalar element, const Expressions& shape);
  /// An array of the block's, whose shape the host knows.
  Value allocate_in_pool(Scalar element, const Expressions& shape);
  Expression shared_array(std::string_view name, Scalar element, Expression count);
  Expression private_array(std::string_view name, Scalar element, Expression count);

  /// Which of the arrays through which a block's threads pass values.
  struct Exchange {
    std::string_view purpose;
    std::size_t position;
    Scalar element;
    auto operator<=>(const Exchange&) const = default;
  };
  /// A place in such an array, of `count` elements and no more than a block has threads unless it
  /// fits. Those of one purpose are in shared memory until their elements add up to `most_bytes`,
  /// and then in *mailboxes*: a slot after each thread's heap.
  Value exchange_place(const Exchange& exchange, Expression count, Expression index,
                       int most_bytes);

 private:
  Expression bound_on_heap() const;

  std::uint32_t first_own_;  ///< The serial number of the kernel's first variable.
  Body on_host_;
  Expressions sent_blocks_;
  Body prologue_;
  int exits_ = 0;
  Expressions heap_counts_;
  Expressions pool_sizes_;  ///< In bytes.
  Expression pool_end_ = Expression(Scalar::I32, 0);
  std::map<Exchange, Expression> exchanges_;
  std::map<std::string_view, int> exchanged_bytes_;
  std::map<Exchange, std::size_t> mailboxes_;
};

}  // namespace raido::loops::gpu
