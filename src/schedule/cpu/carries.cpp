#include "schedule/cpu/carries.h"

#include <algorithm>

namespace raido::schedule::cpu {

using namespace ir;

namespace {

const Statement* folding_of(const Statement& stream, const Statements& prefixes, Context& context) {
  const Soac& soac = *stream.as<Soac>();
  Soac folding{.width = soac.width, .index = soac.index, .schedule = Schedule::Sequential};
  folding.plan.strategy = soac.plan.carries_in_lanes ? Strategy::Lanes : Strategy::Plain;
  Operands values;
  Operands results;
  for (const Statement* each : prefixes) {
    const Prefix& prefix = *each->as<Prefix>();
    append(values, prefix.values);
    append(results, context.variables_like(each->results));
    folding.outputs.push_back(
        {OutputKind::Reduce, static_cast<int>(prefix.values.size()), prefix.combiner});
  }
  folding.body = backward_slice(soac.body, values);
  return context.statement(std::move(folding), results, stream);
}

}  // namespace

std::vector<CarryRound> carry_rounds(const Statement& stream, Context& context) {
  std::vector<CarryRound> rounds;
  if (!is_stream(*stream.as<Soac>())) {
    return rounds;
  }
  OperandMap<std::size_t> rounds_before;
  for (const Statement* statement : stream.as<Soac>()->body.statements) {
    std::size_t round = 0;
    for (const Operand used : free_variables(*statement)) {
      round = std::max(round, rounds_before[used]);
    }
    if (statement->is<Prefix>()) {
      rounds.resize(std::max(rounds.size(), round + 1));
      rounds[round++].prefixes.push_back(statement);
    }
    for (const Operand result : statement->results) {
      rounds_before[result] = round;
    }
  }
  for (CarryRound& round : rounds) {
    round.folding = folding_of(stream, round.prefixes, context);
  }
  return rounds;
}

}  // namespace raido::schedule::cpu
