#pragma once

#include "ir/program.h"
#include "loops/program.h"

namespace raido::loops {

/// Translates planned core IR into the loop IR, for any target.
///
///     let ys = map (\i -> xs[i, 0]) n   =>   let block = #allocate(#bytes(4u64, n))
///                                            let ys = contents<[f32]>(block)
///                                            for i in 0 .. n { ys[i] = xs[i * m] }
///
/// Arrays become *views*: a buffer, an offset and strides. An array is built where it is wanted if
/// that is known, and its block is released after its last use. The translation is the same on the
/// host, in vector lanes and in kernels; `Site` has all that differs.
Program lower(const ir::Program& program, ir::Context& context, const target::Target& target,
              Callers callers);

}  // namespace raido::loops
