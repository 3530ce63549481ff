#pragma once

#include "codegen/plan/contraction.h"
#include "codegen/plan/cost.h"
#include "codegen/plan/lanes.h"

namespace raido::codegen {

/// How one SOAC's iterations are run on one thread.
enum class Strategy : std::uint8_t {
  /// One at a time. SOACs inside it have their own plans.
  Scalar,
  /// One in each vector lane. SOACs inside it become plain loops.
  Vector,
  /// Both are compiled, and the sizes choose.
  Either,
};

struct Plan {
  Strategy strategy = Strategy::Scalar;
  std::string_view reason;  ///< Why it is `Scalar`.
  Lanes lanes;
  Interior interior;
  Lanes interior_lanes;
  /// Whether iterations outside the interior run one at a time, not in general vector code.
  bool has_scalar_edges = false;
  /// Up to this width, a plain loop is quicker than setting up lanes and threads.
  int short_width = 0;
  std::optional<ColumnFold> column_fold;
  std::optional<Contraction> contraction;  ///< Tried first, where the sizes fill its tiles.

  // In cycles.
  Cost per_iteration;  ///< As `Scalar`.
  Cost per_gang;       ///< As `Vector`, for one iteration in each lane.
  Cost total;
  Cost largest_parallel_part;  ///< Of one iteration.
  Cost footprint;              ///< The bytes of arrays that one iteration makes.
};

/// Chooses which loop of each nest to vectorise, by comparing estimates.
class Planner {
 public:
  /// Estimates are for this many lanes; a machine with half as many takes half the cycles.
  static constexpr double lanes = 16;

  Planner(const Flow& flow, ir::Context& context) : flow_(flow), context_(context) {}

  const Plan& plan(const ir::Statement& soac);

 private:
  class Estimator;

  /// Sets the plan's cost for a gang, and gives what a vector loop costs besides.
  Cost estimate_gang(const ir::Statement& soac, const Lanes& lanes, const Interior& interior,
                     Plan& plan);
  void choose(const ir::Statement& soac, Plan& plan);

  const Flow& flow_;
  ir::Context& context_;
  std::unordered_map<const ir::Statement*, Plan> plans_;
  std::map<Name, double> function_costs_;
};

}  // namespace raido::codegen
