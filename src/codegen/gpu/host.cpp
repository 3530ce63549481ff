// The host's bodies: their steps, and the lifetimes of their blocks of device memory.

#include <algorithm>
#include <climits>

#include "codegen/gpu/emitter.h"

namespace raido::codegen::gpu {

void Emitter::in_scope(const std::function<void()>& contents) {
  Holdings owned;
  const Temporarily scope(owned_, &owned);
  contents();
  for (const auto& [block, last] : owned) {
    out.line("rd_drop({});", block);
  }
}

void Emitter::emit_steps(const ir::Body& body, const std::function<void(const Statement&)>& after) {
  const std::vector<Residence::Step> steps = residence_.steps_of(body);
  ir::OperandMap<int> last_use;
  for (int position = 0; position < std::ssize(steps); ++position) {
    for (const Operand used : ir::free_variables(ir::Body{steps[position].statements})) {
      last_use[used] = position;
    }
  }
  for (const Operand result : body.results) {
    last_use[result] = INT_MAX;
  }
  for (int position = 0; position < std::ssize(steps); ++position) {
    const std::vector<const Statement*>& statements = steps[position].statements;
    if (steps[position].is_gpu_body) {
      emit_gpu_body(statements, [&](Operand result) { return last_use.contains(result); });
    } else {
      emit(*statements[0]);
    }
    for (const Statement* statement : statements) {
      for (const Operand result : statement->results) {
        const auto bound = bindings_.find(result);
        const auto used = last_use.find(result);
        for (auto& [block, last] : *owned_) {
          const bool holds = bound != bindings_.end() && bound->second.memory == block;
          last = holds && used != last_use.end() ? std::max(last, used->second) : last;
        }
      }
      after(*statement);
    }
    std::erase_if(*owned_, [&](const auto& holding) {
      if (holding.second <= position) {
        out.line("rd_drop({});", holding.first);
      }
      return holding.second <= position;
    });
  }
}

void Emitter::emit_gpu_body(const std::vector<const Statement*>& statements,
                            const std::function<bool(Operand)>& is_used_later) {
  ir::OperandMap<Value> targets;
  const Temporarily restoring(updated, std::set<Code>());
  for (const Statement* statement : statements) {
    for (const Operand result : statement->results) {
      if (result->is_array() || (is_used_later(result) && result->element() != Scalar::Unit)) {
        targets[result] = flow.is_in_place(result)
                              ? value(flow.origin(result))
                              : allocate(result->element(), texts(result->type.shape));
        bind(result, targets[result]);
      }
      if (flow.is_in_place(result)) {
        updated.insert(value(result).memory);
      }
    }
  }
  const auto run = [&](const Statement& statement) {
    for (const Operand result : statement.results) {
      if (result->is_array() && !flow.is_in_place(result)) {
        placements_[result] = targets[result];
      }
    }
    emit(statement);
    for (const Operand result : statement.results) {
      placements_.erase(result);
      if (const auto target = targets.find(result); target != targets.end()) {
        write(target->second, value(result));
        bind(result, result->is_array() ? target->second : value(result));
      }
    }
  };
  launch({.purpose = "body", .location = statements[0]->location, .updates_inputs = true}, [&] {
    for_each_in_grid("1", [&](const Code&) {
      for (const Statement* statement : statements) {
        run(*statement);
      }
    });
  });
  for (const Statement* statement : statements) {
    for (const Operand result : statement->results) {
      bind_from_device(result, targets[result]);
    }
  }
  count("GpuBody", *statements[0]);
}

void Emitter::bind_from_device(Operand variable, const Value& place) {
  const bool is_fetched = !variable->is_array() && residence_.is_needed(variable);
  if (is_fetched && variable->element() == Scalar::Unit) {
    out.line("rd_finish(worker);");
  }
  bind(variable, is_fetched && !place.memory.empty() ? read(place) : place);
}

bool Emitter::is_on_host(Operand scalar) const {
  return scalar->is_constant() || bindings_.at(scalar).memory.empty();
}

}  // namespace raido::codegen::gpu
