#pragma once

#include "loops/lower/gpu/host.h"
#include "loops/lower/gpu/kernel.h"

namespace raido::loops::gpu {

/// Perfectly nested SOACs that run as one. The outer levels are maps, and number the *segments*
/// that the last level runs over.
struct Nest {
  /// Allocates the results, apart from scalars.
  Nest(Lowering& lowering, const ir::Statement& soac);

  Lowering& lowering;
  schedule::Statements levels;
  Expressions widths;
  Values results;  ///< Of the outermost level.
  Values targets;  ///< The places where the threads write those.
  /// The last level's scans, or else its reductions: their operators run side by side.
  schedule::Statements prefixes;
  std::vector<const ir::Combiner*> combiners;
  Operands neutral;

  const ir::Soac& level(std::size_t depth) const { return *levels[depth]->as<ir::Soac>(); }
  const ir::Soac& last() const { return level(levels.size() - 1); }
  const ir::Plan& plan() const { return level(0).plan; }
  /// An operand of the plan, which must be there.
  Expression planned(Operand operand) const;
  Expressions outer_widths() const { return {widths.begin(), widths.end() - 1}; }

  /// Runs the outer levels for one segment, and gives the places of the last level's results. Stops
  /// early if there are fewer indices.
  Values enter(const Expressions& indices) const;
  /// Runs one iteration of the last level. `reduce`, unless it is null, takes the values to reduce.
  void run_last(Expression index, const Values& places, const Lowering::Finish& reduce) const;
  /// Runs the whole nest for one element, of a nest that folds nothing.
  void run(const Expressions& indices) const { run_last(indices.back(), enter(indices), nullptr); }
  /// Lets `reach` enter the outer levels with these widths, when they hold checks that no iteration
  /// of the first `depth` levels will run, since a level below the checks is empty.
  void for_stranded_checks(std::size_t depth,
                           const std::function<void(const Expressions&)>& reach) const;
  /// Records that an optimisation applied.
  void remark(std::string_view name, std::string message) const;
};

/// Launches the kernels for a nest that the host starts, and binds its results.
void lower_nest(Lowering& lowering, Host& host, const ir::Statement& soac);

}  // namespace raido::loops::gpu
