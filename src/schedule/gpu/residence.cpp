#include "schedule/gpu/residence.h"

#include <algorithm>

#include "schedule/gpu/host.h"

namespace raido::schedule::gpu {
namespace {

bool reads_element(const Statement& statement) {
  return statement.is<ir::Index>() && !statement.result()->is_array();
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
  const auto needs_host = [](const Statement& each) {
    return is_nest(each) || each.is<ir::Trace>() || each.is<ir::Copy>() || each.is<ir::Concat>();
  };
  return uses_arrays(statement) && !may_grow(statement) &&
         !ir::contains({{&statement}}, needs_host);
}

/// Code on scalars, which either side can run.
bool is_scalar_code(const Statement& statement) {
  return !ir::contains({{&statement}}, [](const Statement& each) {
    return has_array(each.results) ||
           !(each.is<ir::Primitive>() || each.is<ir::Index>() || each.is<ir::Assert>() ||
             each.is<ir::Alias>() || each.is<ir::If>());
  });
}

/// Whether it is a branch or a loop that starts kernels anyway, so that a few GPU bodies more cost
/// less than waiting for the device.
bool holds_launches(const Statement& statement) {
  return (statement.is<ir::If>() || statement.is<ir::Loop>()) &&
         ir::contains({{&statement}}, is_nest);
}

}  // namespace

Residence::Residence(const ir::Program& program) {
  for (const ir::Function& function : program.functions) {
    need(function.body.results);
    find_needs(function.body);
    find_moves(function.body);
  }
  need(program.constants.results);
  find_needs(program.constants);
  find_moves(program.constants);
}

bool Residence::gives_needed(const Statement& statement) const {
  return std::ranges::any_of(statement.results, [&](Operand result) {
    return !result->is_array() && needed_.contains(result);
  });
}

void Residence::find_needs(const ir::Body& body) {
  struct Uses : ir::Visitor {
    Residence* residence = nullptr;
    void use(Operand operand) override { residence->needed_.insert(operand); }
    void body(const ir::Body& inner) override {
      residence->need(inner.results);
      residence->find_needs(inner);
    }
  } uses;
  uses.residence = this;
  for (auto each = body.statements.rbegin(); each != body.statements.rend(); ++each) {
    const Statement& statement = **each;
    if (is_nest(statement) || is_sequential_work(statement)) {
      find_needs_of_launch(statement);
    } else if (holds_launches(statement)) {
      need(statement.certificates);
      for (const Operand result : statement.results) {
        need(result->type.shape);
      }
      if (const auto* branch = statement.as<ir::If>()) {
        find_needs_of_branch(statement, *branch);
      } else {
        find_needs_of_loop(*statement.as<ir::Loop>());
      }
    } else if (!is_scalar_code(statement) || gives_needed(statement)) {
      ir::visit_children(statement, uses);
    }
  }
}

/// The host needs the widths and sizes in a kernel. A nest's operators are applied outside its
/// bodies too, where no box has been read, so the host passes on what they use.
void Residence::find_needs_of_launch(const Statement& statement) {
  struct Sizes : ir::Visitor {
    Residence* residence = nullptr;
    void bind(Operand variable) override {
      residence->need(variable->type.shape);
      if (const auto* soac = ir::defined_by<ir::Soac>(variable)) {
        residence->needed_.insert(soac->width);
      }
    }
  } sizes;
  sizes.residence = this;
  ir::visit_children(statement, sizes);
  if (!is_nest(statement)) {
    return;
  }
  const auto need_operator = [&](const ir::Combiner& combiner) {
    need(combiner.neutral);
    need(ir::free_variables(combiner.lambda.body, combiner.lambda.parameters));
  };
  need(statement.certificates);
  for (const Operand* operand : statement.as<ir::Soac>()->plan.operands()) {
    needed_.insert(*operand);
  }
  for (const Statement* level : levels_of(statement)) {
    for (const ir::Output& output : level->as<ir::Soac>()->outputs) {
      need_operator(output.combiner);
    }
    for (const Statement* each : level->as<ir::Soac>()->body.statements) {
      if (const auto* prefix = each->as<ir::Prefix>()) {
        need_operator(prefix->combiner);
      }
    }
  }
}

void Residence::find_needs_of_branch(const Statement& statement, const ir::If& branch) {
  needed_.insert(branch.condition);
  for (const ir::Body* arm : {&branch.then_body, &branch.else_body}) {
    for (std::size_t position = 0; position < arm->results.size(); ++position) {
      if (needed_.contains(statement.results[position])) {
        needed_.insert(arm->results[position]);
      }
    }
    find_needs(*arm);
  }
}

/// State that is needed only after the loop can be read then, once.
void Residence::find_needs_of_loop(const ir::Loop& loop) {
  needed_.insert(loop.index != nullptr ? loop.bound : loop.condition.results[0]);
  for (const Operand parameter : loop.parameters) {
    need(parameter->type.shape);
  }
  find_needs(loop.condition);
  for (bool changed = true; changed;) {
    find_needs(loop.body);
    changed = false;
    for (std::size_t position = 0; position < loop.parameters.size(); ++position) {
      if (needed_.contains(loop.parameters[position])) {
        needed_.insert(loop.initial[position]);
        changed |= needed_.insert(loop.body.results[position]).second;
      }
    }
  }
}

bool Residence::make_resident(Operand variable) {
  return !variable->is_array() && !needed_.contains(variable) && resident_.insert(variable).second;
}

/// Scalar code goes where its inputs are, unless the host needs what it gives.
bool Residence::should_move(const Statement& statement) const {
  if (is_sequential_work(statement)) {
    return true;
  }
  if (!is_scalar_code(statement) || gives_needed(statement)) {
    return false;
  }
  return ir::contains({{&statement}}, reads_element) ||
         std::ranges::any_of(ir::free_variables(statement),
                             [&](Operand used) { return is_resident(used); });
}

void Residence::find_moves(const ir::Body& body) {
  for (const Statement* statement : body.statements) {
    if (should_move(*statement)) {
      moved_.insert(statement);
    }
    if (is_moved(*statement) || is_nest(*statement)) {
      for (const Operand result : statement->results) {
        make_resident(result);
      }
    } else {
      find_moves_inside(*statement);
    }
  }
}

void Residence::find_moves_inside(const Statement& statement) {
  const auto* branch = statement.as<ir::If>();
  const auto* loop = statement.as<ir::Loop>();
  for (bool changed = true; changed;) {
    ir::for_each_body(statement, [&](const ir::Body& inner) { find_moves(inner); });
    changed = false;
    for (std::size_t position = 0; position < statement.results.size(); ++position) {
      if (branch != nullptr && (is_resident(branch->then_body.results[position]) ||
                                is_resident(branch->else_body.results[position]))) {
        make_resident(statement.results[position]);
      } else if (loop != nullptr && (is_resident(loop->initial[position]) ||
                                     is_resident(loop->body.results[position]))) {
        changed |= make_resident(loop->parameters[position]);
        make_resident(statement.results[position]);
      }
    }
  }
}

}  // namespace raido::schedule::gpu
