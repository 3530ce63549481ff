#include "loops/lower/scope.h"

#include <algorithm>
#include <climits>

namespace raido::loops {
namespace {

/// The operands whose memory the statement's results may be.
ir::Operands passed_through(const ir::Statement& statement, const ir::Operands& used) {
  switch (statement.kind) {
    case ir::Kind::ArrayLiteral:
    case ir::Kind::Copy:
    case ir::Kind::Sort:
    case ir::Kind::Concat: return {};
    case ir::Kind::Update: return {statement.as<ir::Update>()->array};
    case ir::Kind::Accumulate: return statement.as<ir::Accumulate>()->arrays;
    case ir::Kind::Soac: {
      ir::Operands initial;
      for (const ir::Output& output : statement.as<ir::Soac>()->outputs) {
        ir::append(initial, output.initial);
      }
      return initial;
    }
    default: break;
  }
  if (!statement.attributes.has(ir::Attributes::Versions)) {
    return used;
  }
  // All versions pass on the same arrays, and the last is the simplest.
  ir::Operands sources;
  for (const ir::Statement* each : statement.as<ir::If>()->else_body.statements) {
    ir::append(sources, passed_through(*each, ir::free_variables(*each)));
  }
  return ir::joined(sources, statement.as<ir::If>()->else_body.results);
}

}  // namespace

Scope::Scope(const ir::Body& body, bool results_escape)
    : results_(body.results.begin(), body.results.end()),
      returned_(results_),
      results_escape_(results_escape) {
  for (int at = static_cast<int>(body.statements.size()) - 1; at >= 0; --at) {
    const ir::Statement& statement = *body.statements[at];
    if (statement.is<ir::Primitive>() || statement.is<ir::Assert>()) {
      continue;
    }
    ir::Operands used = ir::free_variables(statement);
    std::erase_if(used, [](ir::Operand operand) { return !operand->is_array(); });
    for (const ir::Operand array : used) {
      last_uses_.try_emplace(array, at);
    }
    const auto is_returned = [&](ir::Operand result) {
      return result->is_array() && returned_.contains(result);
    };
    if (std::ranges::any_of(statement.results, is_returned)) {
      const ir::Operands sources = passed_through(statement, used);
      returned_.insert(sources.begin(), sources.end());
    }
  }
}

int Scope::last_use(ir::Operand array) const {
  const auto found = last_uses_.find(array);
  return found != last_uses_.end() ? found->second : -1;
}

void Scope::own(Expression block) {
  if (block) {
    holdings_.push_back({block, position});
  }
}

void Scope::keep_until(Expression block, int last) {
  for (Holding& holding : holdings_) {
    if (holding.block == block) {
      holding.last = std::max(holding.last, last);
    }
  }
}

void Scope::keep_for(Expression block, ir::Operand array) {
  keep_until(block, results_.contains(array) ? INT_MAX : last_use(array));
}

Expressions Scope::take_expired(const Expressions& kept) {
  Expressions expired;
  std::erase_if(holdings_, [&](const Holding& holding) {
    const bool is_expired =
        holding.last <= position && std::ranges::count(kept, holding.block) == 0;
    if (is_expired) {
      expired.push_back(holding.block);
    }
    return is_expired;
  });
  return expired;
}

Expressions Scope::take_all() {
  position = INT_MAX;
  return take_expired();
}

}  // namespace raido::loops
