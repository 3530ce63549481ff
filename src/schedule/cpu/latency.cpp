#include "schedule/cpu/latency.h"

#include <algorithm>

namespace raido::schedule::cpu {

using namespace ir;

namespace {

/// In cycles.
struct Timing {
  double busy = 0;     ///< For which it occupies the processor.
  double latency = 0;  ///< Until its result is ready.
};

/// Times one trip of a loop in vector lanes.
class TripTimer {
 public:
  TripTimer(const Lanes& lanes, const target::Processor& processor, OperandSpan carried)
      : accesses_(lanes.accesses), processor_(processor) {
    for (const Operand variable : carried) {
      ready_[variable] = 0;
    }
  }

  Timing trip;

  void run(const Body& body) {
    for (const Statement* statement : body.statements) {
      // Both sides of a branch run, and its results are blends of theirs.
      Operands inputs = statement->is<If>() ? Operands{statement->as<If>()->condition}
                                            : free_variables(*statement);
      for_each_body(*statement, [&](const Body& inner) {
        run(inner);
        append(inputs, inner.results);
      });
      const Timing timing = time(*statement);
      trip.busy += timing.busy;
      if (const std::optional<double> start = ready(inputs)) {
        for (const Operand result : statement->results) {
          ready_[result] = *start + timing.latency;
        }
      }
    }
  }

  /// Notes that the next trip needs these.
  void carry(OperandSpan values) {
    trip.latency = std::max(trip.latency, ready(values).value_or(0));
  }

 private:
  /// None if no operand depends on the trip before.
  std::optional<double> ready(OperandSpan operands) const {
    std::optional<double> last;
    for (const Operand operand : operands) {
      if (const auto found = ready_.find(operand); found != ready_.end()) {
        last = std::max(last.value_or(0), found->second);
      }
    }
    return last;
  }

  Timing time(const Primitive& primitive) const {
    const Scalar type = primitive.operands[0]->element();
    const double registers = processor_.registers_for(type);
    if (is_expensive(primitive.op, type)) {
      return {12 * registers, 50};
    }
    if (is_division(primitive.op) || primitive.op == Op::Sqrt) {
      return {4 * registers, 16};
    }
    return {0.4 * registers, is_float(type) || primitive.op == Op::Mul ? 3.5 : 1.5};
  }

  Timing time(const Statement& statement) const {
    if (statement.is<Index>() || statement.is<Update>() || statement.is<Accumulate>()) {
      const Spread address = accesses_.address(statement);
      // Half of a gather's time is spent waiting for its loads.
      return address > Spread::Spaced ? Timing{processor_.gather / 2, processor_.gather}
                                      : Timing{0.4, statement.is<Index>() ? 7.0 : 0.0};
    }
    if (statement.results.empty() || accesses_.spread(statement.result()) != Spread::Scattered) {
      return {};
    }
    return statement.is<Primitive>() ? time(*statement.as<Primitive>()) : Timing{0.2, 0.5};
  }

  const Accesses& accesses_;
  const target::Processor& processor_;
  OperandMap<double> ready_;
};

Timing time_trip(const Statement& statement, const Lanes& lanes,
                 const target::Processor& processor) {
  if (const auto* loop = statement.as<Loop>()) {
    TripTimer timer(lanes, processor, loop->parameters);
    timer.run(loop->condition);
    timer.run(loop->body);
    timer.carry(loop->body.results);
    return timer.trip;
  }
  const Soac& soac = *statement.as<Soac>();
  Operands totals;
  for (const Output& output : soac.outputs) {
    append(totals,
           output.kind == OutputKind::Reduce ? output.combiner.lambda.parameters : Operands());
  }
  TripTimer timer(lanes, processor, totals);
  timer.run(soac.body);
  for (const Output& output : soac.outputs) {
    if (output.kind == OutputKind::Reduce) {
      timer.run(output.combiner.lambda.body);
      timer.carry(output.combiner.lambda.body.results);
    }
  }
  return timer.trip;
}

/// Adds up the cycles that the body's innermost loops keep the processor busy, and those that they
/// last. A loop that is nested more deeply counts for more.
void time_loops(const Body& body, double trips, const Lanes& lanes,
                const target::Processor& processor, Timing& total) {
  constexpr double typical_trips = 16;
  for (const Statement* statement : body.statements) {
    const bool is_loop = statement->is<Loop>() || statement->is<Soac>();
    bool is_innermost = is_loop;
    for_each_body(*statement, [&](const Body& inner) {
      is_innermost = is_innermost && !has_loops(inner);
      time_loops(inner, is_loop ? trips * typical_trips : trips, lanes, processor, total);
    });
    if (is_innermost) {
      const Timing trip = time_trip(*statement, lanes, processor);
      total.busy += trips * (trip.busy + 0.5);
      total.latency += trips * std::max(trip.busy + 0.5, trip.latency);
    }
  }
}

/// Whether a body without loops is mostly one chain of operations, and too long for the processor
/// to look past it to the next gang.
bool is_one_long_chain(const Soac& soac, const Lanes& lanes, const target::Processor& processor) {
  // A pair runs under masks, and so would gather and scatter what one whole gang shuffles.
  const auto is_shuffled = [&](const Statement& statement) {
    return statement.is<Index>() && lanes.accesses.address(statement) == Spread::Spaced;
  };
  if (has_array(soac.body.results) || contains(soac.body, is_shuffled)) {
    return false;
  }
  TripTimer timer(lanes, processor, Operands{soac.index});
  timer.run(soac.body);
  timer.carry(soac.body.results);
  return timer.trip.latency > std::max(processor.look_ahead, 1.5 * timer.trip.busy);
}

}  // namespace

bool waits_for_itself(const Soac& soac, const Lanes& lanes, const target::Processor& processor) {
  if (!has_loops(soac.body)) {
    return is_one_long_chain(soac, lanes, processor);
  }
  Timing total;
  time_loops(soac.body, 1, lanes, processor, total);
  return total.latency > 1.15 * total.busy;
}

}  // namespace raido::schedule::cpu
