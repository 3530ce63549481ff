#include "schedule/cpu/estimator.h"

#include <algorithm>
#include <cmath>

namespace raido::schedule::cpu {

using namespace ir;

namespace {

/// What is assumed of a `while` loop.
constexpr double while_trips = 30;

bool is_power_of_two(Operand operand) {
  return operand->is_constant() && std::has_single_bit(operand->constant.bits);
}

/// A guess: hashes and modular products fill 64 bits, and indices do not.
bool may_be_huge(Operand number) {
  const auto* product = defined_by(Op::Mul, number);
  return number->element() == Scalar::U64 ||
         (number->element() == Scalar::I64 && product != nullptr &&
          std::ranges::none_of(product->operands, &Value::is_constant));
}

Cost at_least(const Cost& work, double cycles) {
  return work.typical() > cycles ? work : cycles;
}

}  // namespace

Spread Estimator::spread(Operand operand) const {
  return lanes_ != nullptr ? lanes_->accesses.spread(operand) : Spread::Uniform;
}

Spread Estimator::address(const Statement& statement) const {
  return lanes_ != nullptr ? lanes_->accesses.address(statement) : Spread::Uniform;
}

double Estimator::scalar_cycles(const Primitive& primitive) const {
  const Scalar type = primitive.operands[0]->element();
  if (is_expensive(primitive.op, type)) {
    return processor_.scalar_library_call;
  }
  if (is_division(primitive.op) && is_integer(type)) {
    if (!primitive.operands[1]->is_constant()) {
      return processor_.scalar_integer_division;
    }
    return is_power_of_two(primitive.operands[1]) ? 0.4 : 2;
  }
  if (primitive.op == Op::Div || primitive.op == Op::Sqrt) {
    return type == Scalar::F64 ? 6 : 4;
  }
  if (type == Scalar::F16) {
    return 8;
  }
  return is_float(type) || primitive.op == Op::Select ? 0.6 : 0.3;
}

double Estimator::vector_cycles(const Primitive& primitive, Scalar result) const {
  const Scalar type = primitive.operands[0]->element();
  const double registers =
      std::max(processor_.registers_for(type), processor_.registers_for(result));
  if (!target::has_vector_form(primitive.op, type, result)) {
    return processor_.lanes * (scalar_cycles(primitive) + 1.5);
  }
  if (is_expensive(primitive.op, type)) {
    return processor_.vector_library_call * registers;
  }
  if (is_division(primitive.op) && is_integer(type)) {
    if (is_power_of_two(primitive.operands[1])) {
      return registers;
    }
    const bool is_slow = !processor_.divides_large_lanes && may_be_huge(primitive.operands[0]);
    return processor_.vector_integer_division +
           (is_slow ? processor_.lanes * processor_.scalar_integer_division : 0);
  }
  if (primitive.op == Op::Popc) {
    constexpr double steps = 14;  // The masks, shifts and sums of rd_vpopc.
    return steps * processor_.vector_operation * registers;
  }
  const bool divides = primitive.op == Op::Div || primitive.op == Op::Sqrt;
  return (divides ? 8 * registers : processor_.vector_operation) * registers;
}

double Estimator::access_cycles(Spread address, Scalar element, bool stores) const {
  switch (address) {
    case Spread::Uniform: return processor_.scalar_access;
    case Spread::Consecutive: return processor_.vector_access * processor_.registers_for(element);
    case Spread::Spaced: return (stores ? 1.5 : 1.0) * std::max(4, size_in_bytes(element));
    default: return processor_.gather;
  }
}

/// The cycles from one value of the `carried` variables to the next, which no other work can hide.
/// A chain ends at a branch, since the processor guesses its way past that.
double Estimator::latency(const Body& body, OperandSpan carried) const {
  OperandMap<double> ready;
  for (const Operand variable : carried) {
    ready[variable] = 0;
  }
  for (const Statement* statement : body.statements) {
    const auto after = [&](OperandSpan operands, double cycles) {
      for (const Operand operand : operands) {
        if (const auto found = ready.find(operand); found != ready.end()) {
          const double done = found->second + cycles;
          ready[statement->result()] = std::max(ready[statement->result()], done);
        }
      }
    };
    if (const auto* primitive = statement->as<Primitive>()) {
      const bool on_floats = is_float(primitive->operands[0]->element());
      after(primitive->operands, std::ceil(scalar_cycles(*primitive)) + (on_floats ? 2 : 0));
    } else if (const auto* index = statement->as<Index>()) {
      after(Operands{index->array}, 5);
      after(index->indices, processor_.dependent_load);
    } else if (const auto* update = statement->as<Update>()) {
      after(Operands{update->value}, 0);
    } else if (const auto* alias = statement->as<Alias>()) {
      after(Operands{alias->value}, 0);
    }
  }
  double longest = 1;
  for (const Operand result : body.results) {
    longest = std::max(longest, ready[result]);
  }
  return longest;
}

Cost Estimator::of(const Body& body) {
  Cost cost;
  for (const Statement* statement : body.statements) {
    cost += visit(*statement, [&](const auto& operation) { return of(*statement, operation); });
  }
  return cost;
}

Cost Estimator::moving(const Type& type, Spread address, bool stores) const {
  if (type.element == Scalar::Unit) {
    return 0;
  }
  if (lanes_ == nullptr) {
    return type.is_array() ? Cost(0.15) * type.shape + 8 : processor_.scalar_access;
  }
  // Whole rows are transposed in registers.
  if (type.is_array() && address == Spread::Strided) {
    return Cost(processor_.lanes / 8.0 * size_in_bytes(type.element)) * type.shape + 40;
  }
  return Cost(access_cycles(address, type.element, stores)) * type.shape;
}

Cost Estimator::allocating(const Type& type) {
  footprint += Cost(size_in_bytes(type.element)) * type.shape;
  return 6;
}

Cost Estimator::folding(const Lambda& combine) {
  const OperandSpan left = OperandSpan(combine.parameters).first(combine.body.results.size());
  return at_least(of(combine.body), latency(combine.body, left));
}

Cost Estimator::scanning(const Lambda& combine) {
  const Cost round = folding(combine) + 2.0 * static_cast<double>(combine.body.results.size());
  return round * std::log2(processor_.lanes);
}

/// For the operations that make a fresh array from others, and those that cost nothing.
Cost Estimator::of_fresh_array(const Statement& statement) {
  const Operand result = statement.result();
  if (!result->is_array() || viewed_array(statement) || planner_.flow.is_static(result)) {
    return 0;
  }
  Spread source = Spread::Consecutive;
  for (const Operand used : free_variables(statement)) {
    source = std::max(source, used->is_array() ? spread(used) : Spread::Uniform);
  }
  return allocating(result->type) +
         (statement.is<Scratch>() ? 0 : moving(result->type, source, false));
}

Cost Estimator::of(const Statement& statement, const Primitive& primitive) {
  switch (spread(statement.result())) {
    case Spread::Uniform: return scalar_cycles(primitive);
    case Spread::Scattered: return vector_cycles(primitive, statement.result()->element());
    default: return 0.5;
  }
}

Cost Estimator::of(const Statement& /*statement*/, const Assert& check) {
  return varies(check.condition) ? 1 : 0.3;
}

Cost Estimator::of(const Statement& statement, const Sort& sort) {
  const Cost cost = Cost(sort.gives_order ? 20 : 8) * sort.numbers->size() + 200;
  if (cost.typical() > largest_parallel_part.typical()) {
    largest_parallel_part = cost;
  }
  return allocating(statement.result()->type) + cost;
}

Cost Estimator::of(const Statement& statement, const Index& index) {
  if (statement.result()->is_array()) {
    return 0.5;
  }
  if (lanes_ == nullptr && defined_by<Rearrange>(planner_.flow.origin(index.array)) != nullptr) {
    return 1;
  }
  const bool is_staged = lanes_ != nullptr && lanes_->stage_of(index) >= 0;
  return moving(statement.result()->type, is_staged ? Spread::Consecutive : address(statement),
                false);
}

Cost Estimator::of(const Statement& statement, const Update& update) {
  return moving(update.value->type, address(statement), true);
}

Cost Estimator::of(const Statement& statement, const Accumulate& accumulate) {
  const bool in_turn =
      lanes_ != nullptr && !accumulate.overwrites() && address(statement) != Spread::Consecutive;
  Estimator alone(planner_);
  Estimator& estimator = in_turn ? alone : *this;
  Cost cost = estimator.of(accumulate.combine.body) + 1;
  for (const Operand value : accumulate.values) {
    cost += estimator.moving(value->type, address(statement), true) *
            (accumulate.overwrites() ? 1.0 : 2.0);
  }
  return in_turn ? (cost + 1) * processor_.lanes : cost;
}

/// Arrays that leave a branch or enter a loop are copied into the lanes.
Cost Estimator::merging(OperandSpan results, OperandSpan sources) {
  Cost cost;
  for (std::size_t position = 0; position < results.size(); ++position) {
    const Operand source = sources[position];
    if (varies(results[position]) && !planner_.flow.is_in_place(results[position])) {
      const Spread from =
          source->is_array() ? std::max(spread(source), Spread::Consecutive) : Spread::Uniform;
      cost += moving(results[position]->type, from, false);
    }
  }
  return cost;
}

Cost Estimator::of(const Statement& statement, const If& branch) {
  if (const Body* taken = interior_ != nullptr ? interior_->taken(branch) : nullptr) {
    return of(*taken);
  }
  const Cost both = of(branch.then_body) + of(branch.else_body) +
                    merging(statement.results, branch.then_body.results) +
                    merging(statement.results, branch.else_body.results);
  if (!varies(branch.condition)) {
    return both * 0.5 + 2;
  }
  // Neighbours tend to agree about a long side, which is then skipped.
  const bool is_long = has_loops(branch.then_body) || has_loops(branch.else_body);
  return both * (is_long ? 0.75 : 1.0) + processor_.varying_branch;
}

Cost Estimator::of(const Statement& statement, const Loop& loop) {
  Cost step = at_least(of(loop.condition) + of(loop.body) + 1, latency(loop.body, loop.parameters));
  if (lanes_ != nullptr && lanes_->accesses.diverges(loop)) {
    step = (step + static_cast<double>(loop.parameters.size())) * 1.5;
  }
  return (loop.index != nullptr ? step * loop.bound : step * while_trips) +
         merging(statement.results, loop.initial);
}

Cost Estimator::of(const Statement& statement, const Call& call) {
  const bool in_turn = !statement.results.empty() && varies(statement.result());
  return planner_.cost_of_call(call.function) * (in_turn ? processor_.lanes : 1);
}

Cost Estimator::of(const Statement& statement, const Soac& soac) {
  Cost cost = 3;
  for (const BoundOutput& output : outputs_of(statement)) {
    if (output->kind == OutputKind::Collect) {
      cost += allocating(output.results[0]->type);
    }
  }
  if (lanes_ == nullptr) {
    const Cost& total = planner_.choose(statement).total;
    if (soac.schedule == Schedule::Parallel && total.typical() > largest_parallel_part.typical()) {
      largest_parallel_part = total;
    }
    return cost + total;
  }
  if (lanes_->taken_in_turn.contains(&statement)) {
    return (cost + planner_.choose(statement).total) * processor_.lanes;
  }
  Cost step = of(soac.body) + 0.5;
  for (const BoundOutput& output : outputs_of(statement)) {
    if (output->kind == OutputKind::Collect && !output.values[0]->is_array()) {
      step += moving(output.values[0]->type, Spread::Consecutive, true);
    } else if (output->kind == OutputKind::Reduce) {
      step += folding(output->combiner.lambda);
    }
  }
  return cost + step * soac.width * (varies(soac.width) ? 2.0 : 1.0);
}

Cost Estimator::of(const Statement& /*statement*/, const Prefix& prefix) {
  const bool is_across_lanes = lanes_ != nullptr && prefix.index == lanes_->index;
  return is_across_lanes ? scanning(prefix.combiner.lambda) + 8 : folding(prefix.combiner.lambda);
}

}  // namespace raido::schedule::cpu
