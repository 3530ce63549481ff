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
  while (spread(body, 0)) {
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

bool Uniformity::spread(const Body& body, int depth) {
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
      if (declared != declarations_.end() && (differs || depth > declared->second.depth)) {
        changed |= varying_.insert(*variable).second;
      }
    }
    for (const Body* inner : parts.bodies) {
      changed |= spread(*inner, depth + (differs ? 1 : 0));
    }
  }
  return changed;
}

}  // namespace raido::loops
