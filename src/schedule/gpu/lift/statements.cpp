// Decides how each statement of a lifted body runs. A cheap one is repeated wherever it is needed.
// One with parallelism, or a large result, gets kernels of its own. The others gather in *runs*,
// each of which is one kernel.

#include <algorithm>

#include "schedule/gpu/expand.h"
#include "schedule/gpu/lift/lifter.h"

namespace raido::schedule::gpu::lift {
namespace {

bool has_array_fold(const ir::Soac& soac) {
  const auto reduces_arrays = [](const ir::Output& output) {
    return output.kind == ir::OutputKind::Reduce && has_array(output.combiner.neutral);
  };
  const auto scans_arrays = [](const Statement* each) {
    return each->is<ir::Prefix>() && has_array(each->results);
  };
  return std::ranges::any_of(soac.outputs, reduces_arrays) ||
         std::ranges::any_of(soac.body.statements, scans_arrays);
}

bool has_code(const Statement& statement) {
  return statement.is<ir::If>() || statement.is<ir::Loop>() || statement.is<ir::Soac>() ||
         statement.is<ir::Call>();
}

class BodyLifter {
 public:
  BodyLifter(Lifting& lifting, Rows& rows, const ir::Body& body)
      : lifting_(lifting), rows_(rows), body_(body) {
    for (std::size_t position = 0; position < body.statements.size(); ++position) {
      note_uses(ir::free_variables(*body.statements[position]), position);
    }
    note_uses(body.results, body.statements.size());
  }

  void lift() {
    for (; position_ < body_.statements.size(); ++position_) {
      lift(*body_.statements[position_]);
    }
    end_run();
  }

 private:
  /// Reading an array from its column takes its sizes.
  void note_uses(const Operands& used, std::size_t position) {
    for (const Operand each : used) {
      for (const Operand needed : ir::joined(Operands{each}, each->type.shape)) {
        last_uses_[needed] = position;
      }
    }
  }

  bool is_version(Operand variable) const { return lifting_.accumulators.is_version(variable); }

  bool has_large_result(const Statement& statement) const {
    return std::ranges::any_of(statement.results, [&](Operand result) {
      return !is_small(result->type) && !is_version(result);
    });
  }

  static bool has_size_among(const Statement& statement, const ir::OperandSet& sizes) {
    return !are_regular(statement.results, sizes);
  }

  /// A thread can give a large array only if the host has learnt its size beforehand. A loop
  /// without parallelism stays in its thread otherwise, since its trips may be many.
  bool needs_own_kernels(const Statement& statement) const {
    if (!has_code(statement)) {
      return is_made_by_elements(statement) && has_large_result(statement);
    }
    return lifting_.survey.is_parallel(statement) ||
           has_size_among(statement, {statement.results.begin(), statement.results.end()}) ||
           (!statement.is<ir::Loop>() && has_large_result(statement));
  }

  static bool uses(const Statement& statement, const ir::OperandSet& variables) {
    return std::ranges::any_of(ir::free_variables(statement),
                               [&](Operand used) { return variables.contains(used); });
  }

  /// How many statements it takes to compute the result again.
  int cost_of(const Statement& statement) const {
    int cost = 1;
    for (const Operand used : ir::free_variables(statement)) {
      cost += costs_.contains(used) ? costs_.at(used) : 0;
    }
    return std::min(cost, most_repeated + 1);
  }

  bool may_defer(const Statement& statement) const {
    const bool is_cheap = is_repeatable(statement) || statement.is<ir::Copy>();
    if (!is_cheap || is_version(statement.result())) {
      return false;
    }
    return has_large_result(statement) ||
           (!uses(statement, in_run_) && cost_of(statement) <= most_repeated);
  }

  void lift(const Statement& statement) {
    const ir::Under located(rows_.builder, ir::Provenance{.location = statement.location});
    if (may_defer(statement)) {
      if (uses(statement, in_run_)) {
        end_run();
      }
      costs_[statement.result()] = statement.result()->is_array() ? 1 : cost_of(statement);
      rows_.defer(statement);
    } else if (needs_own_kernels(statement)) {
      end_run();
      rows_.require(statement.certificates);
      lift_alone(statement);
    } else {
      add_to_run(statement);
    }
  }

  void lift_alone(const Statement& statement) {
    ir::Builder& builder = rows_.builder;
    if (!has_code(statement)) {
      lift_array(rows_, statement);
    } else if (statement.is<ir::If>()) {
      lift_branch(lifting_, rows_, statement);
    } else if (statement.is<ir::Loop>()) {
      lift_loop(lifting_, rows_, statement);
    } else if (const auto* call = statement.as<ir::Call>()) {
      const ir::Function& callee = *lifting_.survey.functions.at(call->function);
      lift_in_place_of(statement, [&] {
        ir::Rewriter inliner(builder);
        for (const Operand global : ir::free_variables(callee.body, callee.parameters)) {
          inliner.substitute(global, lifting_.renamed(global));
        }
        return inliner.inline_lambda({callee.parameters, callee.body}, call->arguments);
      });
    } else if (has_array_fold(*statement.as<ir::Soac>())) {
      lift_in_place_of(statement, [&] { return expand(builder, statement); });
    } else {
      lift_soac(lifting_, rows_, statement);
    }
  }

  /// Lifts other code that gives the statement's results.
  void lift_in_place_of(const Statement& statement, const std::function<Operands()>& code) {
    const ir::Body body = rows_.builder.body([&] {
      const ir::Under under(rows_.builder, statement.certificates);
      return code();
    });
    lifting_.accumulators.trace(body);
    lift_body(lifting_, rows_, body);
    for (std::size_t position = 0; position < body.results.size(); ++position) {
      rows_.bind_synonym(statement.results[position], body.results[position]);
    }
  }

  /// In one kernel, no prefix can depend on another.
  void add_to_run(const Statement& statement) {
    if (has_size_among(statement, in_run_) ||
        (statement.is<ir::Prefix>() && uses(statement, after_prefix_))) {
      end_run();
    }
    if (statement.is<ir::Prefix>() || uses(statement, after_prefix_)) {
      after_prefix_.insert(statement.results.begin(), statement.results.end());
    }
    in_run_.insert(statement.results.begin(), statement.results.end());
    run_.push_back(&statement);
  }

  void end_run() {
    Operands kept;
    for (const Statement* statement : run_) {
      std::ranges::copy_if(statement->results, std::back_inserter(kept), [&](Operand result) {
        const auto last_use = last_uses_.find(result);
        return last_use != last_uses_.end() && last_use->second >= position_ && !is_version(result);
      });
    }
    if (!run_.empty()) {
      lift_run(lifting_, rows_, run_, kept);
    }
    run_.clear();
    in_run_.clear();
    after_prefix_.clear();
  }

  static constexpr int most_repeated = 24;

  Lifting& lifting_;
  Rows& rows_;
  const ir::Body& body_;
  std::size_t position_ = 0;
  ir::OperandMap<std::size_t> last_uses_;
  ir::OperandMap<int> costs_;  ///< Of the deferred variables.
  Statements run_;
  ir::OperandSet in_run_;
  ir::OperandSet after_prefix_;  ///< The run's variables that depend on one of its prefixes.
};

}  // namespace

void lift_body(Lifting& lifting, Rows& rows, const ir::Body& body) {
  BodyLifter(lifting, rows, body).lift();
}

}  // namespace raido::schedule::gpu::lift
