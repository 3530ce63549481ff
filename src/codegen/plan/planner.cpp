#include "codegen/plan/planner.h"

#include <algorithm>
#include <cmath>

#include "codegen/c/vector_code.h"

namespace raido::codegen {

using namespace ir;

namespace {

constexpr double while_trips = 30;
/// Above this many statements, vector code takes the C compiler too long.
constexpr int largest_vector_body = 2500;
/// Above this many, a second version for short widths is not worth compiling.
constexpr int largest_short_body = 40;
/// The cycles that calling a task, and reading back masked stores, add to a short vector loop.
constexpr double short_loop_allowance = 20;

bool is_power_of_two(Operand operand) {
  return operand->is_constant() && std::has_single_bit(operand->constant.bits);
}

double scalar_cycles(const Primitive& primitive) {
  const Scalar type = primitive.operands[0]->element();
  if (is_expensive(primitive.op, type)) {
    return 20;
  }
  if (is_division(primitive.op) && is_integer(type)) {
    return is_power_of_two(primitive.operands[1]) ? 0.4
           : primitive.operands[1]->is_constant() ? 2
                                                  : 8;
  }
  if (primitive.op == Op::Div || primitive.op == Op::Sqrt) {
    return type == Scalar::F64 ? 6 : 4;
  }
  return type == Scalar::F16 ? 8 : is_float(type) || primitive.op == Op::Select ? 0.6 : 0.3;
}

double vector_cycles(const Primitive& primitive, Scalar result) {
  const Scalar type = primitive.operands[0]->element();
  const double registers = std::max(size_in_bytes(type), size_in_bytes(result)) == 8 ? 2 : 1;
  if (!has_vector_form(primitive.op, type, result)) {
    return Planner::lanes * (scalar_cycles(primitive) + 1.5);
  }
  if (is_expensive(primitive.op, type)) {
    return 35 * registers;
  }
  if (is_division(primitive.op) && is_integer(type)) {
    return is_power_of_two(primitive.operands[1]) ? registers : 20;
  }
  return (primitive.op == Op::Div || primitive.op == Op::Sqrt ? 8 * registers : 0.7) * registers;
}

double access_cycles(Spread address, Scalar element, bool stores) {
  switch (address) {
    case Spread::Uniform: return 0.5;
    case Spread::Consecutive: return size_in_bytes(element) == 8 ? 2.5 : 1.25;
    case Spread::Spaced: return (stores ? 1.5 : 1.0) * std::max(4, size_in_bytes(element));
    default: return 26;
  }
}

/// The cycles from one value of the `carried` variables to the next, which no other work can hide.
double latency(const Body& body, OperandSpan carried) {
  OperandMap<double> ready;
  for (const Operand variable : carried) {
    ready[variable] = 0;
  }
  double longest = 1;
  for_each_statement(body, [&](const Statement& statement) {
    const auto* primitive = statement.as<Primitive>();
    const auto* index = statement.as<Index>();
    const auto after = [&](OperandSpan operands, double cycles) {
      for (const Operand operand : operands) {
        if (const auto found = ready.find(operand); found != ready.end()) {
          const double done = found->second + cycles;
          ready[statement.result()] = std::max(ready[statement.result()], done);
          longest = std::max(longest, done);
        }
      }
    };
    if (primitive != nullptr) {
      const bool on_floats = is_float(primitive->operands[0]->element());
      after(primitive->operands, std::ceil(scalar_cycles(*primitive)) + (on_floats ? 2 : 0));
    } else if (index != nullptr) {
      after(Operands{index->array}, 5);
      after(index->indices, 25);  // Such a load is often a miss that nothing could foresee.
    }
  });
  return longest;
}

}  // namespace

/// Estimates the cycles of a body for one iteration, or given `lanes`, for one in each lane.
class Planner::Estimator {
 public:
  Estimator(Planner& planner, const Lanes* lanes, Operand index)
      : planner_(planner), lanes_(lanes), index_(index) {}

  const Interior* interior = nullptr;
  Cost largest_parallel_part;
  Cost footprint;

  Cost of(const Body& body) {
    Cost cost;
    for (const Statement* statement : body.statements) {
      cost += visit(*statement, [&](const auto& operation) { return of(*statement, operation); });
    }
    return cost;
  }

  /// Moving a value from or to memory, with addresses spread like this.
  Cost moving(const Type& type, Spread address, bool stores) const {
    if (type.element == Scalar::Unit) {
      return 0;
    }
    if (lanes_ == nullptr) {
      return type.is_array() ? Cost(0.15) * type.shape + 8 : 0.5;
    }
    // Whole rows are transposed in registers.
    const bool transposes = type.is_array() && address == Spread::Strided;
    const double cycles = transposes ? 2.0 * size_in_bytes(type.element)
                                     : access_cycles(address, type.element, stores);
    return Cost(cycles) * type.shape + (transposes ? 40 : 0);
  }

  Cost allocating(const Type& type) {
    footprint += Cost(size_in_bytes(type.element)) * type.shape;
    return 6;
  }

  static Cost at_least(const Cost& work, double cycles) {
    return work.at(Cost::typical_size) > cycles ? work : cycles;
  }

  /// One step of a fold that runs in order.
  Cost folding(const Lambda& combine) {
    return at_least(
        of(combine.body),
        latency(combine.body, OperandSpan(combine.parameters).first(combine.body.results.size())));
  }

  /// One step of a scan across the lanes.
  Cost scanning(const Lambda& combine) {
    return (folding(combine) + 2.0 * static_cast<double>(combine.body.results.size())) * 4.0;
  }

 private:
  Spread spread(Operand operand) const {
    return lanes_ != nullptr ? lanes_->spread(operand) : Spread::Uniform;
  }
  bool varies(Operand operand) const { return spread(operand) != Spread::Uniform; }
  Spread address(const Statement& statement) const {
    return lanes_ != nullptr ? lanes_->addresses.at(&statement) : Spread::Uniform;
  }

  /// Operations that make a fresh array from others.
  Cost of(const Statement& statement, const auto& /*operation*/) {
    const Operand result = statement.result();
    if (!result->is_array() || viewed_array(statement) || planner_.flow_.is_static(result)) {
      return 0;
    }
    Spread source = Spread::Consecutive;
    for (const Operand used : free_variables(statement)) {
      source = std::max(source, used->is_array() ? spread(used) : Spread::Uniform);
    }
    return allocating(result->type) +
           (statement.is<Scratch>() ? 0 : moving(result->type, source, false));
  }

  Cost of(const Statement& statement, const Primitive& primitive) {
    const Spread result = spread(statement.result());
    if (result == Spread::Uniform) {
      return scalar_cycles(primitive);
    }
    return result == Spread::Scattered ? vector_cycles(primitive, statement.result()->element())
                                       : 0.5;
  }

  Cost of(const Statement& /*statement*/, const Assert& check) {
    return varies(check.condition) ? 1 : 0.3;
  }

  Cost of(const Statement& statement, const Index& index) {
    if (statement.result()->is_array()) {
      return 0.5;
    }
    const bool staged = lanes_ != nullptr && lanes_->stage_of(index, index_) >= 0;
    if (lanes_ == nullptr && planner_.flow_.origin(index.array)->definition != nullptr &&
        planner_.flow_.origin(index.array)->definition->is<Rearrange>()) {
      return 1;
    }
    return moving(statement.result()->type, staged ? Spread::Consecutive : address(statement),
                  false);
  }

  Cost of(const Statement& statement, const Update& update) {
    return moving(update.value->type, address(statement), true);
  }

  Cost of(const Statement& statement, const Accumulate& accumulate) {
    const bool in_turn =
        lanes_ != nullptr && !accumulate.overwrites() && address(statement) != Spread::Consecutive;
    Estimator alone(planner_, nullptr, index_);
    Estimator& estimator = in_turn ? alone : *this;
    Cost cost = estimator.of(accumulate.combine.body) + 1;
    for (const Operand value : accumulate.values) {
      cost += estimator.moving(value->type, address(statement), true) *
              (accumulate.overwrites() ? 1.0 : 2.0);
    }
    return in_turn ? (cost + 1) * lanes : cost;
  }

  /// Arrays that leave a branch or enter a loop are copied into the lanes.
  Cost merging(OperandSpan results, OperandSpan sources) {
    Cost cost;
    for (std::size_t position = 0; lanes_ != nullptr && position < results.size(); ++position) {
      if (!planner_.flow_.is_in_place(results[position]) && varies(results[position])) {
        cost += moving(results[position]->type,
                       sources[position]->is_array()
                           ? std::max(spread(sources[position]), Spread::Consecutive)
                           : Spread::Uniform,
                       false);
      }
    }
    return cost;
  }

  Cost of(const Statement& statement, const If& branch) {
    if (const Body* taken = interior != nullptr ? interior->taken(branch) : nullptr) {
      return of(*taken);
    }
    const Cost both = of(branch.then_body) + of(branch.else_body) +
                      merging(statement.results, branch.then_body.results) +
                      merging(statement.results, branch.else_body.results);
    return both * (varies(branch.condition) ? 1.0 : 0.5) + 2;
  }

  Cost of(const Statement& statement, const Loop& loop) {
    const bool diverges = lanes_ != nullptr && lanes_->diverges(loop);
    Cost step =
        at_least(of(loop.condition) + of(loop.body) + 1, latency(loop.body, loop.parameters));

    if (diverges) {
      step = (step + static_cast<double>(loop.parameters.size())) * 1.5;
    }
    return (loop.index != nullptr ? step * loop.bound : step * while_trips) +
           merging(statement.results, loop.initial);
  }

  Cost of(const Statement& statement, const Call& call) {
    // A recursive call finds the entry that stands in while its function is estimated.
    const auto [entry, is_new] = planner_.function_costs_.try_emplace(call.function, 1000);
    if (is_new) {
      const Body& body = planner_.flow_.function(call.function).body;
      entry->second = Estimator(planner_, nullptr, nullptr).of(body).at(Cost::typical_size) + 10;
    }
    const bool in_turn = !statement.results.empty() && varies(statement.result());
    return (entry->second + 5) * (in_turn ? lanes : 1);
  }

  Cost of(const Statement& statement, const Soac& soac) {
    Cost cost = 3;
    for (const BoundOutput& output : outputs_of(statement)) {
      if (output->kind == OutputKind::Collect) {
        cost += allocating(output.results[0]->type);
      }
    }
    if (lanes_ != nullptr && lanes_->taken_in_turn.contains(&statement)) {
      return (cost + planner_.plan(statement).total) * lanes;
    }
    if (lanes_ == nullptr) {
      const Plan& plan = planner_.plan(statement);
      if (soac.schedule == Schedule::Parallel &&
          plan.total.at(Cost::typical_size) > largest_parallel_part.at(Cost::typical_size)) {
        largest_parallel_part = plan.total;
      }
      return cost + plan.total;
    }
    Cost step = of(soac.body) + 0.5;
    for (const BoundOutput& output : outputs_of(statement)) {
      if (output->kind == OutputKind::Collect) {
        step += output.values[0]->is_array()
                    ? 0
                    : moving(output.values[0]->type, Spread::Consecutive, true);
      } else if (output->kind == OutputKind::Reduce) {
        step += folding(output->combiner.lambda);
      }
    }
    return cost + step * soac.width * (varies(soac.width) ? 2.0 : 1.0);
  }

  Cost of(const Statement& /*statement*/, const Prefix& prefix) {
    const bool across_lanes = lanes_ != nullptr && prefix.index == index_;
    return across_lanes ? scanning(prefix.combiner.lambda) + 8 : folding(prefix.combiner.lambda);
  }

  Planner& planner_;
  const Lanes* lanes_;
  Operand index_;
};

const Plan& Planner::plan(const Statement& statement) {
  const auto [entry, is_new] = plans_.try_emplace(&statement);
  Plan& plan = entry->second;
  if (!is_new) {
    return plan;
  }
  const Soac& soac = *statement.as<Soac>();
  Estimator scalar(*this, nullptr, soac.index);
  plan.per_iteration = scalar.of(soac.body) + 0.5;
  plan.largest_parallel_part = scalar.largest_parallel_part;
  for (const BoundOutput& output : outputs_of(statement)) {
    if (output->kind == OutputKind::Reduce) {
      plan.per_iteration += scalar.folding(output->combiner.lambda);
    } else if (output->kind != OutputKind::Accumulate) {
      plan.per_iteration += scalar.moving(output.values.back()->type, Spread::Uniform, true);
    }
  }
  plan.total = plan.per_iteration * soac.width;
  plan.lanes = analyse_lanes(statement, flow_, {});
  plan.reason = plan.lanes.obstacle;
  if (plan.reason.empty() && size_of(soac.body) > largest_vector_body) {
    plan.reason = "its body is too large";
  }
  if (plan.reason.empty()) {
    choose(statement, plan);
  }
  plan.contraction = find_contraction(statement);
  if (plan.contraction && !this->plan(*plan.contraction->columns).lanes.obstacle.empty()) {
    plan.contraction.reset();
  }
  return plan;
}

Cost Planner::estimate_gang(const Statement& statement, const Lanes& in_lanes,
                            const Interior& interior, Plan& plan) {
  const Soac& soac = *statement.as<Soac>();
  Estimator vector(*this, &in_lanes, soac.index);
  vector.interior = &interior;
  plan.per_gang = vector.of(soac.body) + 1;
  Cost at_end = 2;
  for (const StagedRows& rows : in_lanes.staged) {
    const Type row = rows.array->type.row(static_cast<int>(rows.leading.size()) + 1);
    plan.per_gang += vector.allocating(row) + vector.moving(row, Spread::Strided, false);
  }
  for (const BoundOutput& output : outputs_of(statement)) {
    const Combiner& combiner = output->combiner;
    if (folds_rows_in_lanes(*output.output)) {
      plan.per_gang += vector.of(combiner.lambda.body);
      for (const Operand row : output.values) {
        plan.per_gang += vector.moving(row->type, in_lanes.spread(row), false);
      }
      at_end += Estimator(*this, nullptr, soac.index).folding(combiner.lambda) * (4 * lanes);
    } else if (output->kind == OutputKind::Reduce && has_array(output.values)) {
      plan.per_gang += Estimator(*this, nullptr, soac.index).folding(combiner.lambda) * (2 * lanes);
    } else if (output->kind == OutputKind::Reduce) {
      plan.per_gang +=
          vector.of(combiner.lambda.body) + (combiner.commutative ? 0 : 4.0 * output->count);
      at_end += vector.scanning(combiner.lambda) * (combiner.commutative ? 1.0 : 3.0);
    } else if (output->kind != OutputKind::Accumulate) {
      const Type& row = output.values.back()->type;
      const bool is_local = in_lanes.spread(output.values.back()) == Spread::Consecutive;
      plan.per_gang += vector.moving(row,
                                     !row.is_array()              ? Spread::Consecutive
                                     : is_close(row.shape, flow_) ? Spread::Spaced
                                     : is_local                   ? Spread::Strided
                                                                  : Spread::Scattered,
                                     true);
    }
  }
  plan.footprint = vector.footprint;
  return at_end;
}

void Planner::choose(const Statement& statement, Plan& plan) {
  const Soac& soac = *statement.as<Soac>();
  if (!soac.width->is_constant() || soac.width->constant.number() > 2 * lanes) {
    plan.interior = find_interior(statement, flow_, context_);
  }
  plan.interior_lanes = analyse_lanes(statement, flow_, plan.interior);
  Cost at_end = estimate_gang(statement, plan.lanes, {}, plan);
  if (!plan.interior.bounds.empty()) {
    const double general = plan.per_gang.at(Cost::typical_size);
    const double scalar = plan.per_iteration.at(Cost::typical_size);
    at_end = estimate_gang(statement, plan.interior_lanes, plan.interior, plan);
    plan.has_scalar_edges = plan.interior.has_thin_edges || general > scalar * lanes;
    at_end += plan.has_scalar_edges ? plan.per_iteration * 2.0 : plan.per_gang;
  }

  const Cost total =
      at_end + (soac.width->is_constant()
                    ? plan.per_gang * std::ceil(soac.width->constant.number() / lanes)
                    : plan.per_gang * (1 / lanes) * soac.width + plan.per_gang * 0.6);
  // A loop with SOACs inside must win clearly, since it takes the lanes and threads from them.
  const bool nests = contains(soac.body, [](const Statement& each) { return each.is<Soac>(); });
  const auto wins = [&](double inner_size) {
    const double width = soac.width->is_constant() ? soac.width->constant.number() : 1024;
    return (plan.per_gang.at(inner_size) * std::ceil(width / lanes) + at_end.at(inner_size)) *
               (nests ? 1.6 : 1.2) <
           plan.per_iteration.at(inner_size) * width;
  };
  if (!wins(8) && !wins(200)) {
    plan.reason = nests ? "a loop inside it is the better one" : "vector code would be slower";
    return;
  }
  const auto has_vector_plan = [&](const Statement& each) {
    return each.is<Soac>() && (this->plan(each).strategy != Strategy::Scalar ||
                               each.as<Soac>()->schedule == Schedule::Parallel);
  };
  plan.column_fold = find_column_fold(statement, plan.lanes);
  if (plan.column_fold) {
    plan.interior = {};
    plan.has_scalar_edges = false;
    plan.interior_lanes = plan.lanes;
  }
  plan.strategy = !wins(8) || !wins(200) || contains(soac.body, has_vector_plan) ? Strategy::Either
                                                                                 : Strategy::Vector;
  if (plan.strategy == Strategy::Vector ||
      total.at(Cost::typical_size) < plan.total.at(Cost::typical_size)) {
    plan.total = total;
  }
  if (!soac.width->is_constant() && !has_loops(soac.body) &&
      size_of(soac.body) <= largest_short_body) {
    const double set_up = (plan.per_gang + at_end).at(Cost::typical_size) + short_loop_allowance;
    plan.short_width =
        static_cast<int>(std::min(set_up / plan.per_iteration.at(Cost::typical_size), lanes - 1));
  }
}

}  // namespace raido::codegen
