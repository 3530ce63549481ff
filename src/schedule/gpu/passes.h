#pragma once

// The passes that decide how a program runs on a GPU, in the order in which they run. The first
// four follow fusion, and the others follow unstreaming.

#include "schedule/planning.h"

namespace raido::schedule::gpu {

/// Fuses a filter with the SOACs that read its rows, so that the host need not wait for its count
/// before it launches them. The filter computes a map of its rows itself. If only reductions,
/// scatters, histograms and other filters are left to read it, they run over all its input instead.
///
///     let ys = filter p xs
///     in sum (map f ys)      =>   sum (map (\x -> if p x then f x else 0) xs)
ir::Program fuse_filters(const ir::Program& program, Workspace& workspace);

/// Rewrites the SOACs that the host would start into nests that one kernel can run.
///
///     map (\row -> let s = sum row        let ss = map sum rows
///                  in map (/ s) row)  =>  in map2 (\row s -> map (/ s) row) rows ss
///
/// Splits a map around its inner SOACs, and interchanges it with loops and branches that hold
/// some. Inner SOACs of irregular width become flat ones over all their iterations. Keeps the
/// original too, with a row for each thread and a row for each block, behind tunable thresholds.
/// Turns filters and concatenations into scans that scatter. A SOAC that recurses or
/// traces becomes a loop on the host.
ir::Program distribute(const ir::Program& program, Workspace& workspace);

/// Gives each nest that still has parallelism inside a version without any sequential level. There,
/// each statement of the body runs for all rows together, on flat arrays; lift/rows.h has the
/// terms.
///
///     map (\n -> if odd n                 let odds = filter odd ns
///                then sum (iota n)   =>   let sums = <a segmented sum of all their iotas>
///                else 0) ns               in <sums and zeros, in the order of ns>
ir::Program lift_rows(const ir::Program& program, Workspace& workspace);

/// Marks each level of each kernel's nest as `Parallel`. Inside a thread, turns into loops the
/// SOACs whose state is not scalar, and marks the others `Sequential`.
///
///     map (\r -> f (sum r)) rs   =>   parallel map (\r -> f (sequential sum r)) rs
///
/// The program must have been through `distribute`.
ir::Program schedule(const ir::Program& program, ir::Context& context);

/// Gives each nest a plan: the sizes of its blocks, as arithmetic on the device's own sizes, and a
/// version in tiles if it is a contraction or reads its arrays transposed.
///
///     map (\i -> map (\j -> a[j, i]))   =>   if <both widths fill a tile>
///                                            then transposed map ... else map ...
ir::Program plan_kernels(const ir::Program& program, Workspace& workspace);

/// Where each thread of a nest walks along a row of its own, has the rows stored by columns, so
/// that neighbouring threads touch neighbouring memory.
///
///     map (\i -> sum xs[i])   =>   let ys = relayout(xs, 0, <the rows are long>)
///                                  in map (\i -> sum ys[i])
ir::Program change_layouts(const ir::Program& program, Workspace& workspace);

/// Moves work from the host into GPU bodies, so that the host need not wait for the device: loops
/// over arrays that one thread must run, and scalars that only kernels have a use for. Such a
/// scalar lives in a box, even while a loop on the host carries it.
///
///     let s = sum xs          let s = boxed sum xs
///     let t = s + 1      =>   let t = gpu { [s[0] + 1] }
///     in map (* t) xs         in map (\x -> x * t[0]) xs
ir::Program keep_on_device(const ir::Program& program, Workspace& workspace);

/// Moves sizes, layout changes, small results and reads that are the same in each iteration out of
/// the host's loops, even from inside the branches that choose among versions.
ir::Program hoist_from_host_loops(const ir::Program& program, Workspace& workspace);

/// Merges GPU bodies that have only cheap work of the host's between them, to save launches.
ir::Program merge_gpu_bodies(const ir::Program& program, Workspace& workspace);

/// Puts off the host's reads of the device's memory until their values are needed, so that it first
/// queues more work, and waits once for all.
///
///     let a = sums[0]               let b = boxed sum ys
///     let b = boxed sum ys     =>   let a = sums[0]
///     in (a, b[0])                  in (a, b[0])
ir::Program delay_reads(const ir::Program& program, ir::Context& context);

}  // namespace raido::schedule::gpu
