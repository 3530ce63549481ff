#pragma once

// The code of one thread of an explicit kernel, and the steps that all targets share.
//
// Thread code is scalar loop IR. It may also have `Fail` on any target, atomics of any kind, and
// the intrinsics `barrier`, `shuffle` and `vote`. Those two are for warps of 32 threads, may stand
// under any condition, and are always the whole value of a `Bind`.

#include <array>

#include "loops/lower/lowering.h"
#include "loops/traverse.h"

namespace raido::loops::kernels {

constexpr int warp_threads = 32;

/// Along x, y and z.
using Coordinates = std::array<Expression, 3>;

/// Where a thread is. The indices are variables or constants.
struct Position {
  Coordinates thread;
  Coordinates block;
  Coordinates block_size;
  Coordinates grid_size;

  /// With new variables for the indices.
  static Position in_grid(target::BlockShape shape, const Coordinates& grid_size);
  /// The thread's number in its block.
  Expression number() const {
    return thread[0] + block_size[0] * (thread[1] + block_size[1] * thread[2]);
  }
  Expression threads() const { return block_size[0] * block_size[1] * block_size[2]; }
  /// Binds the variables among some indices, from their number in a space of these sizes.
  static void bind(Builder& builder, const Coordinates& indices, Expression number,
                   const Coordinates& sizes);
};

struct ThreadCode {
  Position position;
  Body body;
  Body shared;  ///< An `Array` for each of the block's. Those in `body` are the thread's own.
  bool is_on_gpu = false;
  Expressions varying;  ///< More variables that differ between threads.

  /// Adds an array of the block's.
  Expression shared_array(std::string_view name, Scalar element, Expression count);
};

/// The function's parameters must be bound. On a GPU, a thread goes on after a `Fail`, since the
/// others wait for it at barriers. It then skips the accesses that the check guards.
ThreadCode lower_thread_code(Lowering& lowering, const ir::Function& kernel,
                             const Position& position);

bool is_barrier(const Statement& statement);
bool has_barrier(const Statement& statement);
bool is_warp_operation(const Statement& statement);

/// Calls `on_cut` for each of the body's statements that `cuts`, and `on_run` for the runs of
/// others between them, in order.
void split_at(const Body& body, bool (*cuts)(const Statement&),
              const std::function<void(const Body&)>& on_run,
              const std::function<void(const Statement&)>& on_cut);

/// The variables that differ between threads whatever they are computed from.
Expressions sources_of_variety(const ThreadCode& code);

void remove_unused(ThreadCode& code);

/// Computes equal values once, and removes the checks that the ranges of indices or the conditions
/// around them decide.
///
///     if i < n { if !(0 <= i && i < n) { fail } ... }   =>   if i < n { ... }
void simplify(ThreadCode& code);

/// Replaces an `Atomic` or a `CompareSwap` with plain accesses, for a place that nothing else
/// updates.
void emit_alone(Builder& builder, const Statement& statement);
/// Replaces an `Atomic` with a loop of `CompareSwap`.
void emit_by_swapping(Builder& builder, const Atomic& atomic);

// The rest of the way, for each kind of machine.

void launch_on_gpu(Lowering& lowering, ThreadCode code);
void run_on_processor(Lowering& lowering, ThreadCode code);

}  // namespace raido::loops::kernels
