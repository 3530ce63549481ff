// The `choose-lanes` pass, which passes.h describes. It writes the planner's choices into the
// program. A SOAC has up to four versions, which are tried in this order when it runs: in tiles, as
// a plain loop if it is short, in lanes, and one iteration at a time.

#include <fmt/format.h>

#include <algorithm>

#include "schedule/cpu/carries.h"
#include "schedule/cpu/latency.h"
#include "schedule/cpu/nests.h"
#include "schedule/cpu/passes.h"
#include "schedule/cpu/planner.h"
#include "schedule/cpu/triangles.h"
#include "support/temporarily.h"

namespace raido::schedule::cpu {

using namespace ir;

namespace {

constexpr int few_columns = 32;

class LaneChooser : public Rewriter {
 public:
  LaneChooser(Builder& builder, const Flow& flow, Workspace& workspace)
      : Rewriter(builder),
        planner_(flow, workspace),
        narrower_(flow, workspace, workspace.target->narrower),
        workspace_(workspace) {}
  using Rewriter::rewrite;

  /// The functions that run once for each call from outside.
  std::unordered_set<Name> entry_functions;

  Function rewrite(const Function& function) override {
    const Temporarily repeated(may_repeat_, !entry_functions.contains(function.name));
    return Rewriter::rewrite(function);
  }

  void rewrite(const Statement& statement) override {
    if (!statement.is<Soac>()) {
      const Temporarily repeated(may_repeat_, may_repeat_ || statement.is<Loop>());
      Rewriter::rewrite(statement);
    } else if (around_ != nullptr && !around_->taken_in_turn.contains(&statement)) {
      emit_planned(builder, *rebuild(statement), Schedule::Sequential, {});
    } else {
      builder.provenance.attributes.flags |= around_ != nullptr ? Attributes::InTurn : 0;
      const Temporarily alone(around_, nullptr);
      substitute(statement.results, emit_all_versions(statement));
    }
  }

 private:
  void remark(const Statement& statement, std::string_view name, std::string message) {
    workspace_.remarks.push_back({statement.location, std::move(message), name});
  }

  Operands emit_all_versions(const Statement& statement) {
    const Soac& soac = *statement.as<Soac>();
    const Choice& choice = planner_.choose(statement);
    const bool is_shared = soac.schedule == Schedule::Parallel;
    const Version untiled = [&] { return emit_untiled(statement, choice); };
    if (is_shared) {
      remark(statement, "Threaded", "shared among threads");
    }
    const std::optional<Tiling> tiling = find_tiling(statement);
    if (tiling && planner_.choose(*tiling->nest.columns).lanes.obstacle.empty()) {
      const Lanes all_plain;
      return emit_versions(
          builder, fills_tiles(tiling->nest),
          [&] { return emit_copy(statement, soac.schedule, {Strategy::Tiles}, &all_plain); },
          untiled);
    }
    if (choice.short_width > 1 && (depth_ > 0 || (may_repeat_ && !is_shared))) {
      return emit_versions(
          builder, is_narrow(statement, choice.short_width),
          [&] { return emit_copy(statement, Schedule::Sequential, {}, nullptr); }, untiled);
    }
    return untiled();
  }

  Operands emit_untiled(const Statement& statement, const Choice& choice) {
    const Schedule schedule = statement.as<Soac>()->schedule;
    const auto scalar = [&](Strategy strategy) {
      return emit_copy(statement, schedule, plan_for(statement, choice, strategy), nullptr);
    };
    if (choice.verdict == Verdict::Scalar) {
      remark(statement, "Scalar",
             "not vectorised: " + std::string(choice.reason) + estimates(choice));
      return scalar(gains_from_unrolling(*statement.as<Soac>()) ? Strategy::Unrolled
                                                                : Strategy::Plain);
    }
    // A choice that is left to run time weighs the processor then.
    const bool needs_wide =
        choice.verdict == Verdict::Vector && narrower_.choose(statement).verdict == Verdict::Scalar;
    remark(statement, "Vectorised",
           (needs_wide ? "vectorised with AVX-512" : "vectorised") + estimates(choice));
    const Version vector = [&] { return emit_vector(statement, choice); };
    Operand wins = context.boolean(true);
    if (choice.verdict == Verdict::Either) {
      wins = prefers_lanes(statement, choice);
    } else if (needs_wide) {
      const Beside beside(builder, statement);
      wins = is_wide();
    }
    return emit_versions(builder, wins, vector, [&] { return scalar(Strategy::Plain); });
  }

  /// The sums of a few columns stay in registers, and those of many in memory.
  Operands emit_vector(const Statement& statement, const Choice& choice) {
    const auto version = [&](Strategy strategy) -> Version {
      return [&, strategy] {
        return emit_copy(statement, statement.as<Soac>()->schedule,
                         plan_for(statement, choice, strategy), &choice.lanes);
      };
    };
    // Outside any nest, so few columns are too little work to be worth a version.
    const bool folds_columns = find_column_fold(statement, choice.lanes) != nullptr;
    const Operand has_few = folds_columns && depth_ > 0 ? is_narrow(statement, few_columns)
                                                        : context.boolean(!folds_columns);
    return emit_versions(builder, has_few, version(Strategy::Lanes), version(Strategy::Columns));
  }

  /// For `--explain`. A SOAC that cannot take the lanes has only one estimate.
  std::string estimates(const Choice& choice) const {
    const double in_lanes = choice.per_gang.typical() / planner_.processor.lanes;
    return in_lanes > 0 ? fmt::format(" (cycles an iteration: {:.1f} in lanes, {:.1f} alone)",
                                      in_lanes, choice.per_iteration.typical())
                        : "";
  }

  /// The C compiler knows the answer, and keeps only one version.
  Operand is_wide() {
    return builder.less(builder.i64(narrower_.processor.lanes),
                        machine_size(builder, Tuning::Source::Lanes));
  }

  /// Loops that are nested deeper are likely to be short.
  bool gains_from_unrolling(const Soac& soac) const {
    constexpr int short_body = 8;
    return depth_ <= 1 && size_of(soac.body) <= short_body && !has_loops(soac.body);
  }

  /// A pair doubles the code and the lanes' arrays, so those must be small.
  bool gains_from_pairs(const Statement& statement, const Choice& choice) const {
    constexpr int largest_body = 250;
    const Soac& soac = *statement.as<Soac>();
    const int lanes = planner_.processor.lanes;
    const auto filters = [](const Output& output) { return output.kind == OutputKind::Filter; };
    return (!soac.width->is_constant() || soac.width->constant.number() > lanes) &&
           std::ranges::none_of(soac.outputs, filters) && size_of(soac.body) <= largest_body &&
           choice.footprint.at(1) == choice.footprint.typical() && !is_stream(soac) &&
           waits_for_itself(soac, choice.lanes, planner_.processor);
  }

  /// Given `lanes`, the SOACs inside the copy are plain loops, except those taken in turn.
  Operands emit_copy(const Statement& statement, Schedule schedule, const Plan& plan,
                     const Lanes* lanes) {
    const Temporarily deeper(depth_, depth_ + (schedule == Schedule::Parallel ? 2 : 1));
    const Temporarily in_lanes(around_, lanes);
    return emit_planned(builder, *rebuild(statement), schedule, plan);
  }

  Plan plan_for(const Statement& statement, const Choice& choice, Strategy strategy) {
    Plan plan{strategy};
    plan.in_pairs = strategy == Strategy::Lanes && gains_from_pairs(statement, choice);
    if (plan.in_pairs) {
      remark(statement, "Paired",
             "two vectors run together, since each would wait for its results");
    }
    if (statement.as<Soac>()->schedule != Schedule::Parallel) {
      return plan;
    }
    const Beside beside(builder, statement);
    plan.work = estimate(choice.total, statement);
    if (strategy == Strategy::Plain && choice.largest_parallel_part.typical() > 0) {
      plan.inner_work = estimate(choice.largest_parallel_part, statement);
    }
    const std::vector<CarryRound> rounds = carry_rounds(statement, context);
    const auto suits_lanes = [&](const CarryRound& round) {
      // Loops inside have been planned for the stream itself.
      return has_loops(round.folding->as<Soac>()->body)
                 ? strategy == Strategy::Lanes || strategy == Strategy::Columns
                 : planner_.choose(*round.folding).verdict != Verdict::Scalar;
    };
    plan.carries_in_lanes = !rounds.empty() && std::ranges::all_of(rounds, suits_lanes);
    return plan;
  }

  Operand estimate(const Cost& cost, const Statement& soac) {
    OperandSet outside;
    for (const Operand free : free_variables(soac)) {
      outside.insert(free);
      outside.insert(free->type.shape.begin(), free->type.shape.end());
    }
    const auto find = [&](Operand size) { return outside.contains(size) ? lookup(size) : nullptr; };
    return average_triangles(cost, soac, outside).emit(builder, find);
  }

  Operand width_of(const Statement& soac) { return lookup(soac.as<Soac>()->width); }

  Operand is_narrow(const Statement& statement, int widest) {
    const Beside beside(builder, statement);
    return builder.at_most(width_of(statement), builder.i64(widest));
  }

  Operand fills_tiles(const Contraction& nest) {
    const Beside beside(builder, *nest.rows);
    Operand fills = context.boolean(true);
    for (const auto& [soac, least] :
         {std::pair{nest.rows, 4}, {nest.columns, 6}, {nest.reduction, 2}}) {
      fills = builder.both(fills, builder.at_most(builder.i64(least), width_of(*soac)));
    }
    return fills;
  }

  /// Lanes win if they are quicker even with those that stay idle at the end of each thread's
  /// share, and even with their arrays out of the cache, if those are too large for it.
  Operand prefers_lanes(const Statement& statement, const Choice& choice) {
    const Beside beside(builder, statement);
    const target::Processor& processor = planner_.processor;
    const auto number = [&](double value) {
      return context.constant(Constant::of_float(Scalar::F32, value));
    };
    const auto size = [&](Tuning::Source source) {
      return builder.convert(machine_size(builder, source), Scalar::F32);
    };
    const Operand width = builder.convert(width_of(statement), Scalar::F32);
    const Operand lanes = size(Tuning::Source::Lanes);
    const auto on_this_processor = [&](Cost Choice::* cost, double factor) {
      const Operand wide = estimate(choice.*cost, statement);
      const Operand narrow = estimate(narrower_.choose(statement).*cost * factor, statement);
      return builder.select(is_wide(), wide, narrow);
    };
    const Operand alone = builder.times(width, on_this_processor(&Choice::per_iteration, 1));
    Operand idle = builder.times(lanes, number(0.6));
    if (statement.as<Soac>()->schedule == Schedule::Parallel) {
      const Operand is_slight = builder.less(alone, number(processor.worth_sharing));
      idle =
          builder.times(idle, builder.select(is_slight, number(1), size(Tuning::Source::Threads)));
    }
    const double more_gangs = static_cast<double>(processor.lanes) / narrower_.processor.lanes;
    const Operand per_lane = builder.times(on_this_processor(&Choice::per_gang, more_gangs),
                                           number(1.2 / processor.lanes));
    const Operand together = builder.times(builder.plus(width, idle), per_lane);
    if (choice.footprint.typical() == 0) {
      return builder.less(together, alone);
    }
    const Operand bytes = builder.times(lanes, estimate(choice.footprint, statement));
    const auto fits = [&](std::int64_t limit) {
      return builder.at_most(bytes, number(static_cast<double>(limit)));
    };
    const Operand slowdown = builder.select(fits(processor.cached_bytes), number(1),
                                            number(processor.uncached_slowdown));
    return builder.both(fits(processor.uncached_bytes),
                        builder.less(builder.times(together, slowdown), alone));
  }

  Planner planner_;
  Planner narrower_;
  Workspace& workspace_;
  const Lanes* around_ = nullptr;  ///< Set inside a SOAC that has the lanes.
  int depth_ = 0;  ///< The SOACs around the current statement; one that is shared counts twice.
  bool may_repeat_ = false;  ///< Inside a loop, or a function that one may call.
};

}  // namespace

Program choose_lanes(const Program& program, Workspace& workspace) {
  const Flow flow(program);
  Builder builder(workspace.context);
  LaneChooser chooser(builder, flow, workspace);
  for (const EntryPoint& entry : program.entry_points) {
    chooser.entry_functions.insert(entry.function);
  }
  return chooser.rewrite(program);
}

}  // namespace raido::schedule::cpu
