#pragma once

// The passes over the loop IR, apart from the vectoriser. Each changes the program in place, and
// keeps it valid. src/driver/passes.cpp has their order.

#include "loops/program.h"

namespace raido::loops {

/// Removes the statements that have no effect, and give nothing that a statement with one needs.
/// Then removes the tables that nothing uses.
///
///     let a = xs[i]
///     let b = xs[j]     =>    let b = xs[j]
///     ys[i] = b               ys[i] = b
void remove_dead_code(Program& program);

/// Cuts very long runs of scalar code into functions, since C compilers take more than linear time
/// in the length of one. It leaves the bodies of `Independent` loops whole, for the vectoriser, but
/// takes such loops out of a very large task.
///
///     let b = f(a)
///     ...                  =>    call @piece(a) -> (z)
///     let z = g(y)
void split_long_bodies(Program& program);

/// In a loop over gangs, asks for the memory that later gangs will load. It does so once for each
/// *stream*, a run of consecutive elements, where the processor would not follow those by itself.
///
///                                       #prefetch(window(xs, i), 2048)
///     let a = xs[i], consecutive   =>   let a = xs[i], consecutive
///     let b = xs[i + 1], ...            let b = xs[i + 1], ...
void prefetch_streams(Program& program);

/// Replaces each `Copy` with what suits its strides: a copy of bytes, loops, or the run-time
/// system's general copy, which transposes in tiles and uses threads.
///
///     copy n from xs[0] by 1 to ys[k] by 1   =>   #copy_bytes(window(ys, k), xs, #bytes(4u64, n))
void expand_copies(Program& program);

/// Makes a function of the body of each `Parallel` and `Launch`, with its free variables as
/// parameters. Bodies that differ only in their names and messages share one function, whose
/// statements have the locations of the first.
///
///     parallel begin, end, chunk of split {   =>   run @task(xs, ys) over split
///       ... xs ... ys ...
///     }
void outline(Program& program);

/// Where several tasks differ only in the constants of their arithmetic, keeps one, which takes
/// those as arguments.
///
///     run @add_one(xs)        run @add(xs, 1)
///     run @add_two(ys)   =>   run @add(ys, 2)
void share_tasks(Program& program);

/// Tells the device's compiler to unroll a kernel's short inner loops, so that a thread has several
/// loads under way at once, and keeps its small arrays in registers.
///
///     for i in 0 .. 3 { ... }   =>   for i in 0 .. 3 unrolled fully { ... }
void unroll_kernel_loops(Program& program);

/// For a GPU without pointers, rewrites kernels in the terms that it has. A window becomes an
/// offset, and half precision is computed in single. Memory that holds several types, or takes
/// atomic updates of floats or bytes, is kept as words:
///
///     let own = window(pool<[f32]>, k)
///     own[i] = x                         =>   pool<[u32]>[k + i] = reinterpret(x)
void fit_shaders(Program& program);

/// Where the driver has graphs, tells it of the trips of each loop that launches kernels.
///
///     for i in 0 .. n { start ... }   =>   for i in 0 .. n { #begin_trip() start ... }
///                                          #end_trips()
void mark_trips(Program& program);

/// If callers may cancel, makes the host ask about that wherever it could otherwise run for long:
/// in loops, unless they are known to be short or are one quick pass over an array, and in
/// functions that call others.
///
///     while c { ... }   =>   while c { #poll() ... }
void add_polls(Program& program);

/// Where code runs at most once for each call of an entry point, makes it call the run-time
/// functions that the C compiler does not inline.
///
///     let block = #allocate(n)   =>   let block = #cold_allocate(n)
void use_cold_calls(Program& program);

}  // namespace raido::loops
