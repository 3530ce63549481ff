#pragma once

// The optimiser's passes. Each keeps the meaning of a program that does not fail, and may drop a
// check whose result nothing needs.

#include <map>
#include <string_view>

#include "ir/program.h"
#include "support/remark.h"

namespace raido::optimise {

/// What a pass works with, besides the program.
struct Workspace {
  ir::Context& context;
  bool has_cache = false;  ///< The target is a processor, which gains from working in strips.
  /// How often each named rule has fired.
  std::map<std::string_view, int> fired;
  int total_fired = 0;
  std::vector<Remark> fusions;

  void count(std::string_view rule) {
    ++fired[rule];
    ++total_fired;
  }
};

/// Replaces calls by their callees' bodies, as far as that does not multiply the program's size,
/// and removes the functions that no entry point reaches. Adds each call site to the backtraces.
ir::Program inline_calls(const ir::Program& program, Workspace& workspace);

enum class RuleBook : std::uint8_t {
  /// Keeps every loop and SOAC, so that later passes can still recognise their shapes.
  Early,
  /// For kernels: also decides thresholds on sizes that are 0.
  Gpu,
  /// All of those, and also unrolls short loops and SOACs, so that small arrays become scalars.
  Full,
};

/// Applies top-down rules and bottom-up rules in turn, until they find little more to do.
ir::Program simplify(const ir::Program& program, Workspace& workspace, RuleBook book);

/// Removes statements, results of branches and SOACs, and loop state that nothing needs.
ir::Program remove_dead_code(const ir::Program& program, Workspace& workspace);

/// Removes a copy where nothing consumes either array, or where nothing else needs the source.
ir::Program remove_copies(const ir::Program& program, Workspace& workspace);

/// Merges equal SOACs, loops, calls and array literals, unless a result of either is consumed. The
/// simplifier has done the same for scalars and views.
ir::Program merge_common_subexpressions(const ir::Program& program, Workspace& workspace);

/// Moves work that is the same in each iteration out of loops and SOACs.
///
///     map (\x -> x / sum ys) xs   =>   let s = if length xs > 0 then sum ys else 0
///                                      in map (\x -> x / s) xs
///
/// Never moves an array that is later consumed.
ir::Program hoist(const ir::Program& program, Workspace& workspace);

/// Moves an array read into the only branch that uses it.
///
///     let x = xs[i]                      if c then let x = xs[i] in f x
///     if c then f x else 0        =>          else 0
///
/// Never moves a read past a statement that consumes anything.
ir::Program sink_reads(const ir::Program& program, Workspace& workspace);

/// Turns a histogram whose operator maps over rows into one that combines single elements.
///
///     hist (map2 (+)) ... is rows   =>   for each i and j: counts[is[i], j] += rows[i, j]
ir::Program flatten_row_operators(const ir::Program& program, Workspace& workspace);

/// Fuses SOACs, vertically and horizontally, without repeating expensive work.
ir::Program fuse(const ir::Program& program, Workspace& workspace);

/// Turns a SOAC over a flattened index space back into a nest, which needs no division.
///
///     soac k < n * m: f (k / m) (k % m)   =>   soac i < n: soac j < m: f i j
ir::Program unflatten(const ir::Program& program, Workspace& workspace);

/// For each map whose array is only read by others, why fusion left it in memory.
std::vector<Remark> explain_unfused(const ir::Program& program);

/// Turns the streams that no back end has claimed into loops, simplifies, and then marks the other
/// unclaimed SOACs as sequential. Runs last, since loops hide what the other passes need.
ir::Program unstream(const ir::Program& program, Workspace& workspace);

}  // namespace raido::optimise
