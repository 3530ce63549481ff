#include "codegen/gpu/residence.h"

#include <algorithm>

namespace raido::codegen::gpu {
namespace {

using ir::Operand;
using ir::Statement;

bool is_nest(const Statement& statement) {
  const auto* soac = statement.as<ir::Soac>();
  return soac != nullptr && soac->schedule != ir::Schedule::Sequential;
}

bool reads_element(const Statement& statement) {
  return statement.is<ir::Index>() && !statement.result()->is_array();
}

/// Whether the statement may make arrays whose sizes are not known before it starts.
bool may_grow(const Statement& statement) {
  struct Survey : ir::Visitor {
    ir::OperandSet inner;
    bool grows = false;
    void bind(Operand variable) override {
      inner.insert(variable);
      grows |= std::ranges::any_of(variable->type.shape,
                                   [&](Operand size) { return inner.contains(size); });
    }
  } survey;
  ir::visit_children(statement, survey);
  return survey.grows || ir::contains({{&statement}}, std::mem_fn(&Statement::is<ir::Call>));
}

bool uses_arrays(const Statement& statement) {
  struct Survey : ir::Visitor {
    bool found = false;
    void use(Operand operand) override { found |= operand->is_array(); }
  } survey;
  ir::visit_children(statement, survey);
  return survey.found;
}

/// Work on arrays that one thread must do.
bool is_sequential_work(const Statement& statement) {
  if (const auto* update = statement.as<ir::Update>()) {
    return !update->value->is_array();
  }
  if (!statement.is<ir::Loop>()) {
    return statement.is<ir::Accumulate>() || (statement.is<ir::Soac>() && !is_nest(statement));
  }
  return uses_arrays(statement) && !may_grow(statement) &&
         !ir::contains({{&statement}}, [](const Statement& each) {
           return is_nest(each) || each.is<ir::Trace>() || each.is<ir::Copy>() ||
                  each.is<ir::Concat>();
         });
}

/// Code on scalars, which either side can run.
bool is_scalar_code(const Statement& statement) {
  return !ir::contains({{&statement}}, [](const Statement& each) {
    return std::ranges::any_of(each.results, &ir::Value::is_array) ||
           !(each.is<ir::Primitive>() || each.is<ir::Index>() || each.is<ir::Assert>() ||
             each.is<ir::Alias>() || each.is<ir::If>());
  });
}

/// Whether the host can run the statement ahead of a GPU body that gives it nothing.
bool may_overtake(const Statement& statement, const std::vector<const Statement*>& body) {
  if (statement.is<ir::Assert>()) {
    return !ir::contains({body}, std::mem_fn(&Statement::is<ir::Assert>));
  }
  return statement.is<ir::Primitive>() || statement.is<ir::Alias>() || statement.is<ir::Slice>() ||
         statement.is<ir::Rearrange>() || (statement.is<ir::Index>() && !reads_element(statement));
}

/// Gathers what the host needs to launch a kernel: the widths and the sizes in it.
struct LaunchNeeds : ir::Visitor {
  ir::OperandSet& needed;

  explicit LaunchNeeds(ir::OperandSet& needed) : needed(needed) {}
  void bind(Operand variable) override {
    needed.insert(variable->type.shape.begin(), variable->type.shape.end());
    if (const auto* soac = ir::defined_by<ir::Soac>(variable)) {
      needed.insert(soac->width);
    }
  }
};

}  // namespace

Residence::Residence(const ir::Program& program) {
  for (const ir::Function& function : program.functions) {
    find_needs(function.body);
    find_moves(function.body);
  }
  find_needs(program.constants);
  find_moves(program.constants);
}

bool Residence::gives_needed(const Statement& statement) const {
  return std::ranges::any_of(
      statement.results, [&](Operand result) { return !result->is_array() && is_needed(result); });
}

void Residence::find_needs(const ir::Body& body) {
  struct Uses : ir::Visitor {
    Residence* residence = nullptr;
    void use(Operand operand) override { residence->needed_.insert(operand); }
    void body(const ir::Body& inner) override { residence->find_needs(inner); }
  } uses;
  uses.residence = this;
  needed_.insert(body.results.begin(), body.results.end());
  for (auto each = body.statements.rbegin(); each != body.statements.rend(); ++each) {
    const Statement& statement = **each;
    if (is_nest(statement) || is_sequential_work(statement)) {
      LaunchNeeds launch(needed_);
      ir::visit_children(statement, launch);
      if (is_nest(statement)) {
        needed_.insert(statement.certificates.begin(), statement.certificates.end());
      }
    } else if (!is_scalar_code(statement) || gives_needed(statement)) {
      ir::visit_children(statement, uses);
    }
  }
}

void Residence::find_moves(const ir::Body& body) {
  for (const Statement* statement : body.statements) {
    const auto follows_device = [&] {
      return ir::contains({{statement}}, reads_element) ||
             std::ranges::any_of(ir::free_variables(*statement),
                                 [&](Operand used) { return resident_.contains(used); });
    };
    if (is_sequential_work(*statement) ||
        (is_scalar_code(*statement) && !gives_needed(*statement) && follows_device())) {
      moved_.insert(statement);
    } else if (!is_nest(*statement)) {
      ir::for_each_body(*statement, [&](const ir::Body& inner) { find_moves(inner); });
      continue;
    }
    std::ranges::copy_if(statement->results, std::inserter(resident_, resident_.end()),
                         [&](Operand result) { return !result->is_array() && !is_needed(result); });
  }
}

std::vector<Residence::Step> Residence::steps_of(const ir::Body& body) const {
  std::vector<Step> steps;
  std::vector<const Statement*> pending;
  ir::OperandSet given;
  const auto flush = [&] {
    if (!pending.empty()) {
      steps.push_back({std::exchange(pending, {}), true});
      given.clear();
    }
  };
  for (const Statement* statement : body.statements) {
    if (moved_.contains(statement)) {
      // A body that may be run again first saves all that it updates, so it takes no neighbours.
      const bool stands_alone = may_grow(*statement);
      if (stands_alone) {
        flush();
      }
      pending.push_back(statement);
      given.insert(statement->results.begin(), statement->results.end());
      if (stands_alone || gives_needed(*statement)) {
        flush();
      }
      continue;
    }
    if (!pending.empty() && (!may_overtake(*statement, pending) ||
                             std::ranges::any_of(ir::free_variables(*statement), [&](Operand used) {
                               return given.contains(used);
                             }))) {
      flush();
    }
    steps.push_back({{statement}});
  }
  flush();
  return steps;
}

}  // namespace raido::codegen::gpu
