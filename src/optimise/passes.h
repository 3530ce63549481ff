#pragma once

// The optimiser's passes. Each keeps the meaning of a program that does not fail, and may drop a
// check whose result nothing needs. Each takes and gives IR that passes the verifier, and its .cpp
// file opens with an example.

#include <map>
#include <string_view>

#include "ir/program.h"
#include "support/remark.h"
#include "target/target.h"

namespace raido::optimise {

/// What a pass works with, besides the program.
struct Workspace {
  ir::Context& context;
  const target::Target* target = nullptr;  ///< Null for the interpreter.
  /// How often each named rule has fired.
  std::map<std::string_view, int> fired;
  int total_fired = 0;
  std::vector<Remark> remarks;  ///< What the passes did, for `--explain`.

  /// Whether the program will run on a processor, which gains from working in strips.
  bool has_cache() const { return target == nullptr || !target->gpu; }
  void count(std::string_view rule) {
    ++fired[rule];
    ++total_fired;
  }
};

/// Replaces calls by their callees' bodies, as far as that does not multiply the program's size,
/// and removes the functions that no entry point reaches. Adds each call site to the backtraces.
ir::Program inline_calls(const ir::Program& program, Workspace& workspace);

/// For `--trap-nan`: makes the program fail where an operation makes a NaN.
ir::Program trap_nans(const ir::Program& program, Workspace& workspace);

/// Which of the simplifier's rules apply. Each book includes those before it.
enum class RuleBook : std::uint8_t {
  /// For a program with plans: folds scalars, sizes, layout changes and reads of boxes, and leaves
  /// every array where the plans put it.
  Planned,
  /// Keeps every loop and SOAC, so that later passes can still recognise their shapes.
  Early,
  /// For distributed kernels: also unrolls sequential SOACs of width 1, and decides thresholds on
  /// sizes that are 0.
  Gpu,
  /// Also unrolls short loops and SOACs, so that small arrays become scalars.
  Full,
};

/// Alternates the book's rewrite rules with the removal of dead code and copies, until nothing
/// changes or a few rounds have passed.
ir::Program simplify(const ir::Program& program, Workspace& workspace, RuleBook book);

/// Removes statements, results of branches and SOACs, and loop state that nothing needs.
ir::Program remove_dead_code(const ir::Program& program, Workspace& workspace);

/// Removes a copy where nothing consumes either array, or where nothing else needs the source.
ir::Program remove_copies(const ir::Program& program, Workspace& workspace);

/// Merges equal SOACs, loops, calls and array literals, unless a result of either is consumed. The
/// simplifier has done the same for scalars and views.
ir::Program merge_common_subexpressions(const ir::Program& program, Workspace& workspace);

/// Gives one variable to the sizes that are equal as polynomials, and decides their comparisons.
ir::Program share_sizes(const ir::Program& program, Workspace& workspace);

/// Moves work that is the same in each iteration out of loops and SOACs.
ir::Program hoist(const ir::Program& program, Workspace& workspace);

/// Takes an invariant branch out of a SOAC, if only one side calls a function that gives an array.
ir::Program unswitch(const ir::Program& program, Workspace& workspace);

/// Moves an array read into the only branch that uses it.
ir::Program sink_reads(const ir::Program& program, Workspace& workspace);

/// Turns a histogram whose operator maps over rows into one that combines single elements.
ir::Program flatten_row_operators(const ir::Program& program, Workspace& workspace);

/// Turns a scan whose operator maps over rows into scans down the columns of blocks of rows.
ir::Program scan_by_columns(const ir::Program& program, Workspace& workspace);

/// Fuses SOACs, vertically and horizontally, without repeating expensive work.
ir::Program fuse(const ir::Program& program, Workspace& workspace);

/// Turns a SOAC over a flattened index space back into a nest, which needs no division.
ir::Program unflatten(const ir::Program& program, Workspace& workspace);

/// For `--explain`: why fusion left in memory each map whose elements are read.
std::vector<Remark> explain_unfused(const ir::Program& program);

/// Turns the streams that scheduling left undecided into loops, simplifies, and then marks the
/// other undecided SOACs as sequential. Runs last, since loops hide what the other passes need.
ir::Program unstream(const ir::Program& program, Workspace& workspace);

}  // namespace raido::optimise
