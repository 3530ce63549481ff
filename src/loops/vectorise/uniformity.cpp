#include "loops/vectorise/uniformity.h"

#include <algorithm>
#include <climits>

namespace raido::loops {

void Uniformity::analyse(const Body& body, const Expressions& varying, const Expressions& results) {
  varying_.insert(varying.begin(), varying.end());
  survey(body);
  for (const Expression result : results) {
    for_each_node(result, [&](Expression node) { last_mentions_[node] = INT_MAX; });
  }
  while (spread(body, 0, nullptr)) {
  }
}

bool Uniformity::varies(Expression expression) const {
  return varying_.contains(expression) ||
         std::ranges::any_of(expression->operands, [&](Expression each) { return varies(each); });
}

bool Uniformity::ends_with(Expression variable, const Statement& loop) const {
  const auto extent = loops_.find(&loop);
  return extent != loops_.end() && declarations_.at(variable).body == extent->second.holder &&
         last_mentions_.at(variable) <= extent->second.end;
}

void Uniformity::survey(const Body& body) {
  for (const Statement& statement : body) {
    ++statements_;
    for (const Body* inner : parts_of(statement).bodies) {
      survey(*inner);
    }
    for_each_node(statement, [&](Expression node) {
      if (node->is_mutable) {
        last_mentions_[node] = statements_;
      }
    });
    if (is_loop(statement)) {
      loops_[&statement] = {&body, statements_};
    }
  }
}

bool Uniformity::diverges(const Statement& statement) const {
  if (const auto* loop = statement.as<While>()) {
    return varies(loop->condition);
  }
  const auto is_varying = [&](const Expression* each) { return varies(*each); };
  return statement.is<InTurn>() || statement.is<Scan>() ||
         std::ranges::any_of(parts_of(statement).uses, is_varying);
}

bool Uniformity::spread(const Body& body, int depth, const Statement* divergence) {
  bool changed = false;
  for (const Statement& statement : body) {
    const Parts parts = parts_of(statement);
    const bool differs = diverges(statement);
    for (const Expression* variable : parts.binds) {
      declarations_[*variable] = {&body, depth};
      changed |= differs && varying_.insert(*variable).second;
    }
    for (const Expression* variable : parts.assigns) {
      const auto declared = declarations_.find(*variable);
      if (declared == declarations_.end()) {
        continue;
      }
      // The lanes that have left a loop miss its assignments, which matters only if they read them.
      const int deeper = depth - declared->second.depth;
      const bool misses_lanes = deeper > 1 || (deeper == 1 && !ends_with(*variable, *divergence));
      changed |= (differs || misses_lanes) && varying_.insert(*variable).second;
    }
    for (const Body* inner : parts.bodies) {
      changed |=
          differs ? spread(*inner, depth + 1, &statement) : spread(*inner, depth, divergence);
    }
  }
  return changed;
}

}  // namespace raido::loops
