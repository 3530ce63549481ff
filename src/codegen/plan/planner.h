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

  explicit Planner(const Flow& flow) : flow_(flow) {}

  const Plan& plan(const ir::Statement& soac);

 private:
  class Estimator;

  void choose(const ir::Statement& soac, Plan& plan);

  const Flow& flow_;
  std::unordered_map<const ir::Statement*, Plan> plans_;
  std::map<Name, double> function_costs_;
};

}  // namespace raido::codegen
