#include "ir/sharing.h"

#include <set>

namespace raido::ir {

Sharing::Sharing(const Body& body, const Ownership& ownership) : ownership_(ownership) {
  Visitor::body(body);
  for_each_statement(body, [&](const Statement& statement) {
    if (const auto* loop = statement.as<Loop>()) {
      for (const Operand parameter : loop->parameters) {
        loops_[parameter] = &statement;
      }
    }
  });
}

void Sharing::bind(Operand variable) {
  order_.emplace(variable, order_.size() + 1);
}

Operand Sharing::holder_of(Operand array) {
  const Statement* definition = array->definition;
  if (definition == nullptr) {
    return array;
  }
  if (const Operand viewed = viewed_array(*definition)) {
    return holder_of(viewed);
  }
  if (const auto* gpu = definition->as<GpuBody>()) {
    return holder_of(gpu->body.results[position_of(array, definition->results)]);
  }
  const auto* loop = definition->as<Loop>();
  return loop != nullptr ? loop->parameters[position_of(array, definition->results)] : array;
}

const Statement* Sharing::chooser_of(Operand variable) const {
  if (const auto loop = loops_.find(variable); loop != loops_.end()) {
    return loop->second;
  }
  return defined_by<If>(variable) != nullptr ? variable->definition : nullptr;
}

Operands Sharing::sources_of(Operand variable) const {
  const Statement* chooser = chooser_of(variable);
  if (chooser == nullptr) {
    Operands others = ownership_.roots(variable);
    std::erase(others, variable);
    return others;
  }
  if (const auto* loop = chooser->as<Loop>()) {
    const int position = position_of(variable, loop->parameters);
    return {loop->initial[position], loop->body.results[position]};
  }
  const If& branch = *chooser->as<If>();
  const int position = position_of(variable, chooser->results);
  return {branch.then_body.results[position], branch.else_body.results[position]};
}

/// Steps back from the later of the two, or from both if one statement chooses them together.
std::vector<Sharing::Pair> Sharing::earlier_pairs(Operand first, Operand second) const {
  std::vector<Pair> pairs;
  if (chooser_of(first) != nullptr && chooser_of(first) == chooser_of(second)) {
    const Operands firsts = sources_of(first);
    const Operands seconds = sources_of(second);
    for (std::size_t path = 0; path < firsts.size(); ++path) {
      pairs.emplace_back(firsts[path], seconds[path]);
    }
    return pairs;
  }
  if (!order_.contains(first) ||
      (order_.contains(second) && order_.at(first) < order_.at(second))) {
    std::swap(first, second);
  }
  for (const Operand source : sources_of(first)) {
    pairs.emplace_back(source, second);
  }
  return pairs;
}

bool Sharing::may_share(Operand first, Operand second) const {
  std::set<Pair> seen;
  std::vector<Pair> pending = {{first, second}};
  while (!pending.empty()) {
    const Operand one = holder_of(pending.back().first);
    const Operand other = holder_of(pending.back().second);
    pending.pop_back();
    const bool are_outside = !order_.contains(one) && !order_.contains(other);
    if (one == other || (are_outside && ownership_.may_alias(one, other))) {
      return true;
    }
    if (!are_outside && seen.emplace(one, other).second) {
      const std::vector<Pair> earlier = earlier_pairs(one, other);
      pending.insert(pending.end(), earlier.begin(), earlier.end());
    }
  }
  return false;
}

}  // namespace raido::ir
