#pragma once

#include "loops/explicit/thread_code.h"

namespace raido::loops::kernels {

/// Gives a new array of the block's, with this many elements.
using NewArray = std::function<Expression(std::string_view name, Scalar element, Expression count)>;

void place_shared_arrays(ThreadCode& code, const NewArray& new_array);

/// On a GPU, neighbouring threads should read neighbouring elements, so each strides through an
/// array. A processor that ran such a loop to its end for a few threads at a time would use only a
/// part of each page that it fetched. So this puts a barrier in the loop, and the whole block takes
/// each trip before the next.
void sweep_loops(ThreadCode& code);

/// Emits the code of a whole block, for a processor. The code between two barriers is a *phase*,
/// and becomes a loop over the threads, which may take vector lanes:
///
///     let x = xs[thread]            independent thread { saved[thread] = xs[thread] ... }
///     ...; barrier             =>   independent thread { let x = saved[thread] ... }
///     ... x ...
///
/// The branches and loops around barriers run once, for the block. An index that later phases need
/// is computed again there, so that they can see how it steps from thread to thread.
///
/// A phase that shuffles or votes runs a warp at a time, as a block of its own, with a barrier for
/// each exchange.
void emit_phases(Builder& builder, const ThreadCode& code, const NewArray& new_array);

}  // namespace raido::loops::kernels
