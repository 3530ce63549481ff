#pragma once

#include "schedule/cpu/cost.h"
#include "schedule/cpu/interior.h"
#include "schedule/cpu/lanes.h"
#include "schedule/planning.h"

namespace raido::schedule::cpu {

/// How one SOAC's iterations are best run on one thread.
enum class Verdict : std::uint8_t {
  /// One at a time. SOACs inside it have verdicts of their own.
  Scalar,
  /// One in each vector lane.
  Vector,
  /// That depends on the sizes.
  Either,
};

struct Choice {
  Verdict verdict = Verdict::Scalar;
  std::string_view reason;  ///< Why it is `Scalar`.
  Lanes lanes;
  InteriorFacts interior;
  /// Whether iterations outside the interior run one at a time, not in general vector code.
  bool has_scalar_edges = false;
  /// Up to this width, a plain loop is quicker than setting up lanes and threads.
  int short_width = 0;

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
  Planner(const Flow& flow, Workspace& workspace)
      : Planner(flow, workspace, workspace.target->processor) {}
  Planner(const Flow& flow, Workspace& workspace, const target::Processor& processor)
      : flow(flow), processor(processor), context_(workspace.context) {}

  const Flow& flow;
  const target::Processor& processor;

  const Choice& choose(const Statement& soac);
  /// The typical cycles of a call.
  double cost_of_call(Name function);

 private:
  /// Sets the choice's cost for a gang, and gives what a vector loop costs besides.
  Cost estimate_gang(const Statement& soac, const Lanes& lanes, const InteriorFacts& interior,
                     Choice& choice);
  Cost estimate_vector_loop(const Statement& soac, Choice& choice);
  bool leaves_lanes_to_rows(const ir::Soac& soac);
  void compare_with_lanes(const Statement& soac, Choice& choice);

  ir::Context& context_;
  std::unordered_map<const Statement*, Choice> choices_;
  std::map<Name, double> function_costs_;
};

}  // namespace raido::schedule::cpu
