#pragma once

// *Explicit kernels* are written thread by thread. One is a program whose only function has the
// grid's three sizes as its first parameters, and the code of one thread as its body. That is
// lowered as it stands, to *thread code*, which each target then makes its own:
//
//     thread code → simplify → on a GPU: a launch
//                 │            on a processor: loops over the threads, between barriers
//                 └ interpret

#include "loops/lower/lowering.h"

namespace raido::loops::kernels {

/// Throws a `CompileError` if a thread does what none may, or if only some of a block's threads
/// might reach a barrier.
void check(const ir::Program& program, ir::Context& context);

/// Emits the launch, in an entry point whose parameters are bound.
void lower_launch(Lowering& lowering, const ir::Function& kernel, target::BlockShape block);

/// The shared memory that a block needs on the target, which is null for the interpreter. Throws a
/// `CompileError` if some array has no valid size in such a block.
std::int64_t shared_bytes(const ir::Program& program, ir::Context& context,
                          target::BlockShape block, const target::Target* target);

/// The value of one of the function's parameters. An array's sizes are the parameters before it.
struct Argument {
  ir::Constant scalar;
  void* elements = nullptr;
};

/// Runs the kernel in place. Throws a `RunError` if a check fails, if two threads race, or if one
/// reads what none has written.
void interpret(const ir::Program& program, ir::Context& context, target::BlockShape block,
               const std::vector<Argument>& arguments);

}  // namespace raido::loops::kernels
