#include "loops/equivalence.h"

#include <algorithm>

namespace raido::loops {
namespace {

/// What a statement holds besides its `Parts`.
std::int64_t setting_of(const Statement& statement) {
  if (const auto* atomic = statement.as<Atomic>()) {
    return static_cast<std::int64_t>(atomic->op);
  }
  if (const auto* loop = statement.as<For>()) {
    return static_cast<std::int64_t>(loop->unrolling);
  }
  if (const auto* run = statement.as<RunTask>()) {
    return run->is_cold ? 1 : 0;
  }
  const auto* start = statement.as<StartKernel>();
  return start != nullptr ? static_cast<std::int64_t>(start->launch) : 0;
}

}  // namespace

std::size_t FunctionIndex::KeyHash::operator()(const Key& key) const {
  std::size_t hash = 0;
  for (const Expression each : key) {
    hash = hash * 31 + std::hash<Expression>()(each);
  }
  return hash;
}

Expression& FunctionIndex::name_for(const Function& function) {
  renamed_ = {};
  key_ = {static_cast<int>(function.role), function.has_pool};
  for (const Expressions* list : {&function.parameters, &function.results, &function.inputs}) {
    key_.emplace_back(list->size());
    for (const Expression each : *list) {
      add_to_key(each);
    }
  }
  add_to_key(function.body);
  return names_[std::move(key_)];
}

void FunctionIndex::add_to_key(Expression expression) {
  key_.push_back(replace_nodes(expression, [&](Expression node) {
    return node->is_variable() ? stand_in_for(node) : node;
  }));
}

void FunctionIndex::add_to_key(const Body& body) {
  key_.emplace_back(body.size());
  for (const Statement& statement : body) {
    key_.emplace_back(statement.operation.index());
    key_.emplace_back(setting_of(statement));
    const Parts parts = parts_of(statement);
    for (const auto* list :
         {&parts.uses, &parts.assigns, &parts.binds, &parts.parameters, &parts.late_uses}) {
      key_.emplace_back(list->size());
      for (const Expression* each : *list) {
        add_to_key(*each);
      }
    }
    for (const Body* inner : parts.bodies) {
      add_to_key(*inner);
    }
  }
}

Expression FunctionIndex::stand_in_for(Expression variable) {
  const std::size_t place = renamed_.size();
  Expression& stand_in = renamed_[variable];
  if (stand_in) {
    return stand_in;
  }
  stand_ins_.resize(std::max(stand_ins_.size(), place + 1));
  for (const Expression each : stand_ins_[place]) {
    if (each->type == variable->type && each->is_mutable == variable->is_mutable) {
      return stand_in = each;
    }
  }
  stand_in = new_variable(variable->type, "", variable->is_mutable);
  stand_ins_[place].push_back(stand_in);
  return stand_in;
}

}  // namespace raido::loops
