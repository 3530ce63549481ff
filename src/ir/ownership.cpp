#include "ir/ownership.h"

#include <algorithm>
#include <set>

namespace raido::ir {
namespace {

/// Adds to a set that is sorted by id.
void merge(Operands& set, const Operands& more) {
  Operands both;
  std::set_union(set.begin(), set.end(), more.begin(), more.end(), std::back_inserter(both),
                 is_older);
  set = std::move(both);
}

bool intersect(const Operands& first, const Operands& second) {
  return std::any_of(first.begin(), first.end(), [&](Operand root) {
    return std::binary_search(second.begin(), second.end(), root, is_older);
  });
}

Operands as_set(Operands operands) {
  std::ranges::sort(operands, is_older);
  operands.erase(std::unique(operands.begin(), operands.end()), operands.end());
  return operands;
}

/// The roots in `start`, and all that they lead to through `passed`.
Operands follow_roots(const Operands& start, const OperandMap<const Operands*>& passed) {
  Operands found = start;
  OperandSet seen(start.begin(), start.end());
  for (std::size_t next = 0; next < found.size(); ++next) {
    if (const auto more = passed.find(found[next]); more != passed.end()) {
      std::ranges::copy_if(*more->second, std::back_inserter(found),
                           [&](Operand root) { return seen.insert(root).second; });
    }
  }
  return as_set(std::move(found));
}

}  // namespace

Operand viewed_array(const Statement& statement) {
  if (statement.results.size() != 1 || !statement.result()->is_array()) {
    return nullptr;
  }
  switch (statement.kind) {
    case Kind::Alias: return statement.as<Alias>()->value;
    case Kind::Opaque: return statement.as<Opaque>()->value;
    case Kind::Index: return statement.as<Index>()->array;
    case Kind::Slice: return statement.as<Slice>()->array;
    case Kind::Reshape: return statement.as<Reshape>()->array;
    case Kind::Rearrange: return statement.as<Rearrange>()->array;
    case Kind::Relayout: return statement.as<Relayout>()->array;
    default: return nullptr;
  }
}

Operands Ownership::roots(Operand array) const {
  if (!array->is_array()) {
    return {};
  }
  const auto found = roots_.find(array);
  return found != roots_.end() ? found->second : Operands{array};
}

bool Ownership::may_alias(Operand first, Operand second) const {
  return intersect(roots(first), roots(second));
}

bool Ownership::may_occupy(Operand array, Operand earlier) const {
  const Operands sought = roots(earlier);
  OperandSet seen;
  Operands pending = {array};
  while (!pending.empty()) {
    const Operands found = roots(pending.back());
    pending.pop_back();
    if (intersect(found, sought)) {
      return true;
    }
    for (const Operand root : found) {
      if (root->definition != nullptr && seen.insert(root).second) {
        append(pending, consumed_by(*root->definition));
      }
    }
  }
  return false;
}

const Operands& Ownership::consumed_by(const Statement& statement) const {
  static const Operands none;
  const auto found = consumed_by_.find(&statement);
  return found != consumed_by_.end() ? found->second : none;
}

bool Ownership::is_consumed(Operand array) const {
  const Operands all = roots(array);
  return std::any_of(all.begin(), all.end(),
                     [&](Operand root) { return consumed_.contains(root); });
}

void Ownership::mark_consumed(Operand array) {
  for (const Operand root : roots(array)) {
    if (!consumed_.insert(root).second) {
      continue;
    }
    if (const auto sources = sources_.find(root); sources != sources_.end()) {
      for (const Operand source : sources->second) {
        mark_consumed(source);
      }
    }
  }
}

void Ownership::analyse(const Body& body) {
  for (const Statement* statement : body.statements) {
    for_each_body(*statement, [&](const Body& inner) { analyse(inner); });
    analyse_shallow(*statement);
  }
}

void Ownership::analyse(const Program& program) {
  std::unordered_map<Name, const EntryPoint*> entries;
  for (const EntryPoint& entry : program.entry_points) {
    entries[entry.function] = &entry;
  }
  analyse(program.constants);
  for (const Function& function : program.functions) {
    analyse(function.body);
    const auto entry = entries.find(function.name);
    for (std::size_t position = 0; position < function.results.size(); ++position) {
      // What a call gives may be consumed along with its arguments, even if it is not fresh.
      if (entry == entries.end() || (entry->second->result.unique && function.fresh[position])) {
        mark_consumed(function.body.results[position]);
      }
    }
  }
}

void Ownership::analyse_shallow(const Statement& statement) {
  Operands consumed;
  if (const Operand viewed = viewed_array(statement)) {
    roots_[statement.result()] = roots(viewed);
  } else if (const auto* update = statement.as<Update>()) {
    consumed = {update->array};
  } else if (const auto* accumulate = statement.as<Accumulate>()) {
    consumed = accumulate->arrays;
  } else if (const auto* soac = statement.as<Soac>()) {
    for (const Output& output : soac->outputs) {
      append(consumed, output.initial);
    }
  } else if (const auto* branch = statement.as<If>()) {
    analyse_arms(statement, {&branch->then_body, &branch->else_body}, consumed);
  } else if (const auto* gpu = statement.as<GpuBody>()) {
    analyse_arms(statement, {&gpu->body}, consumed);
  } else if (const auto* loop = statement.as<Loop>()) {
    analyse_loop(statement, *loop, consumed);
  } else if (const auto* call = statement.as<Call>()) {
    analyse_call(statement, *call, consumed);
  }
  for (const Operand array : consumed) {
    mark_consumed(array);
  }
  if (!consumed.empty()) {
    consumed_by_[&statement] = std::move(consumed);
  }
}

/// For a statement that runs one of the `arms`, once.
void Ownership::analyse_arms(const Statement& statement, std::initializer_list<const Body*> arms,
                             Operands& consumed) {
  OperandSet inner;
  std::vector<Operands> inner_roots(statement.results.size());
  for (const Body* body : arms) {
    for (const Statement* each : body->statements) {
      for (const Operand array : consumed_by(*each)) {
        merge(consumed, roots(array));
      }
      inner.insert(each->results.begin(), each->results.end());
    }
    for (std::size_t position = 0; position < inner_roots.size(); ++position) {
      merge(inner_roots[position], roots(body->results[position]));
    }
  }
  std::erase_if(consumed, [&](Operand root) { return inner.contains(root); });
  inner.insert(consumed.begin(), consumed.end());
  inherit_roots(statement, inner_roots, inner);
}

void Ownership::analyse_loop(const Statement& statement, const Loop& loop, Operands& consumed) {
  const std::size_t count = loop.parameters.size();
  // A parameter that is passed on to a consumed one is consumed in the next iteration.
  std::vector<bool> owned(count);
  for (bool changed = true; changed;) {
    changed = false;
    for (std::size_t position = 0; position < count; ++position) {
      if (!owned[position] && is_consumed(loop.parameters[position])) {
        owned[position] = changed = true;
        mark_consumed(loop.body.results[position]);
        consumed.push_back(loop.initial[position]);
      }
    }
  }

  // What each parameter is given, at the start or by an iteration.
  std::vector<Operands> given(count);
  OperandMap<const Operands*> passed;
  for (std::size_t position = 0; position < count; ++position) {
    given[position] = roots(loop.body.results[position]);
    // Owned parameters are apart in every iteration, however they change places.
    if (!owned[position]) {
      merge(given[position], roots(loop.initial[position]));
      passed[loop.parameters[position]] = &given[position];
    }
  }
  std::vector<Operands> inner_roots(count);
  for (std::size_t position = 0; position < count; ++position) {
    inner_roots[position] = follow_roots(given[position], passed);
  }
  OperandSet inner(loop.parameters.begin(), loop.parameters.end());
  for (const Statement* each : loop.body.statements) {
    inner.insert(each->results.begin(), each->results.end());
  }
  inherit_roots(statement, inner_roots, inner);
}

void Ownership::analyse_call(const Statement& statement, const Call& call, Operands& consumed) {
  const Function& callee = *functions_.at(call.function);
  for (std::size_t position = 0; position < call.arguments.size(); ++position) {
    if (callee.consumes[position]) {
      consumed.push_back(call.arguments[position]);
    }
  }
  const std::size_t count = call.arguments.size();
  for (std::size_t position = 0; position < callee.shares.size(); ++position) {
    Operands set = {statement.results[position]};
    for (const std::size_t place : callee.shares[position]) {
      merge(set, place < count ? roots(call.arguments[place])
                               : Operands{statement.results[place - count]});
    }
    if (set.size() > 1) {
      roots_[statement.results[position]] = std::move(set);
    }
  }
}

/// Each result keeps the roots that outlive the statement. The `inner` ones, which do not, are
/// represented by the result itself and by the earlier results that share them.
void Ownership::inherit_roots(const Statement& statement, const std::vector<Operands>& inner_roots,
                              const OperandSet& inner) {
  OperandMap<Operand> first_holder;
  for (std::size_t position = 0; position < inner_roots.size(); ++position) {
    const Operand result = statement.results[position];
    if (!result->is_array()) {
      continue;
    }
    Operands set = {result};
    for (const Operand root : inner_roots[position]) {
      if (inner.contains(root)) {
        const Operand holder = first_holder.try_emplace(root, result).first->second;
        sources_[holder].push_back(root);
        set.push_back(holder);
      } else {
        set.push_back(root);
      }
    }
    roots_[result] = as_set(std::move(set));
  }
}

namespace {

std::vector<std::vector<std::size_t>> sharing_of(const Function& function,
                                                 const Ownership& ownership) {
  OperandMap<std::size_t> first_holder;
  for (std::size_t position = 0; position < function.parameters.size(); ++position) {
    if (!function.consumes[position]) {
      first_holder[function.parameters[position]] = position;
    }
  }
  std::vector<std::vector<std::size_t>> shares;
  for (const Operand result : function.body.results) {
    const std::size_t own = function.parameters.size() + shares.size();
    std::set<std::size_t> places;
    for (const Operand root : ownership.roots(result)) {
      places.insert(first_holder.try_emplace(root, own).first->second);
    }
    places.erase(own);
    shares.emplace_back(places.begin(), places.end());
  }
  return shares;
}

/// Says whether the signature changed.
bool infer_signature(Function& function, const FunctionTable& functions) {
  Ownership ownership(functions);
  ownership.analyse(function.body);
  const auto before = std::tuple(function.consumes, function.fresh, function.shares);
  OperandSet owned;
  for (std::size_t position = 0; position < function.parameters.size(); ++position) {
    if (function.consumes[position] || ownership.is_consumed(function.parameters[position])) {
      function.consumes[position] = true;
      owned.insert(function.parameters[position]);
    }
  }
  for (const Statement* statement : function.body.statements) {
    owned.insert(statement->results.begin(), statement->results.end());
  }
  OperandMap<int> holders;
  for (const Operand result : function.body.results) {
    for (const Operand root : ownership.roots(result)) {
      ++holders[root];
    }
  }
  function.fresh.clear();
  for (const Operand result : function.body.results) {
    const Operands roots = ownership.roots(result);
    function.fresh.push_back(std::all_of(roots.begin(), roots.end(), [&](Operand root) {
      return owned.contains(root) && holders[root] == 1;
    }));
  }
  function.shares = sharing_of(function, ownership);
  return before != std::tuple(function.consumes, function.fresh, function.shares);
}

}  // namespace

void infer_signatures(Program& program) {
  for (Function& function : program.functions) {
    function.consumes.resize(function.parameters.size());
    function.fresh.assign(function.results.size(), true);
    function.shares.clear();
  }
  // Callees come first, so only recursion makes a later round find more.
  const FunctionTable functions = program.function_table();
  for (bool changed = true; changed;) {
    changed = false;
    for (Function& function : program.functions) {
      changed |= infer_signature(function, functions);
    }
  }
}

}  // namespace raido::ir
