// Lowers branches and loops. Each of their arrays is passed in one of three ways. One that is
// updated *in place* keeps its view. Another may have a *home*, into which each new value is
// copied. The rest are dense, and go by reference through a carrier's variables.

#include <algorithm>

#include "loops/lower/invariants.h"
#include "loops/lower/memory.h"
#include "loops/lower/operations.h"
#include "loops/lower/placement.h"

namespace raido::loops {
namespace {

enum class Passing : std::uint8_t { InPlace, Scalar, Home, Reference };

/// A result of a branch, or a parameter of a loop.
struct Passed {
  Passing passing;
  Value value;
  Expressions variables;  ///< Of its carrier.
  /// If it is not null: the value with which each lane left the loop. The scalar itself can then be
  /// the same in every lane.
  Expression last;
};

Passed declare_carrier(Lowering& lowering, Operand model) {
  Carrier carrier = lowering.site->new_carrier(model->element(), lowering.shape_of(model),
                                               model->hint.text(), true);
  for (const Expression variable : carrier.variables) {
    lowering.builder.add(Bind{variable});
  }
  return {Passing::Reference, std::move(carrier.view), std::move(carrier.variables)};
}

/// The values for a carrier's variables, with a reference of their own.
Expressions kept_parts(Lowering& lowering, const Value& array) {
  Expressions parts = lowering.site->carried_parts(array, true);
  for (Expression& part : parts) {
    part = lowering.builder.let("next", part);
  }
  return parts;
}

void assign_carrier(Lowering& lowering, const Passed& passed, const Expressions& parts) {
  for (std::size_t position = 0; position < parts.size(); ++position) {
    lowering.builder.assign(passed.variables[position], parts[position]);
  }
}

/// Whether every version of a statement would allocate this result, so that it can be done ahead.
bool is_built_by_versions(const Lowering& lowering, const ir::Statement& branch,
                          std::size_t position) {
  if (!branch.attributes.has(ir::Attributes::Versions) ||
      !builds_anywhere(branch, branch.results[position])) {
    return false;
  }
  const Operand origin = lowering.flow.origin(branch.as<ir::If>()->else_body.results[position]);
  const ir::Statement* maker = origin->definition;
  if (maker != nullptr && maker->is<ir::If>()) {
    return is_built_by_versions(lowering, *maker, ir::position_of(origin, maker->results));
  }
  return maker != nullptr && builds_anywhere(*maker, origin);
}

Passed declare_result(Lowering& lowering, const ir::Statement& branch, std::size_t position) {
  const Operand result = branch.results[position];
  if (result->type == ir::Type{}) {
    return {Passing::Scalar};
  }
  if (!result->is_array()) {
    return {Passing::Scalar, Value::of(lowering.builder.declare(result->hint.text(),
                                                                Type::number(result->element())))};
  }
  if (lowering.flow.is_in_place(result)) {
    return {Passing::InPlace, lowering.value(lowering.flow.origin(result))};
  }
  if (lowering.placements.contains(result) || is_built_by_versions(lowering, branch, position) ||
      !lowering.site->passes_by_reference(branch, result)) {
    return {Passing::Home, storage_for(lowering, result)};
  }
  Passed passed = declare_carrier(lowering, result);
  lowering.scope->own(passed.value.block);
  return passed;
}

void lower_arm(Lowering& lowering, const ir::Body& arm, const std::vector<Passed>& results) {
  BodyOptions options;
  for (const Passed& result : results) {
    options.results_escape |= result.passing == Passing::Reference;
    options.destinations.push_back(result.passing == Passing::Home ? std::optional(result.value)
                                                                   : std::nullopt);
  }
  lowering.lower_body(arm, options, [&](const Values& given) {
    for (std::size_t position = 0; position < given.size(); ++position) {
      const Passed& result = results[position];
      if (result.passing == Passing::Reference) {
        assign_carrier(lowering, result,
                       lowering.site->carried_parts(carriable(lowering, given[position]), true));
      } else if (result.passing != Passing::InPlace) {
        write(lowering, result.value, given[position]);
      }
    }
  });
}

class LoopLowering {
 public:
  LoopLowering(Lowering& lowering, const ir::Statement& statement)
      : lowering_(lowering),
        builder_(lowering.builder),
        statement_(statement),
        loop_(*statement.as<ir::Loop>()) {}

  void lower() {
    for (std::size_t position = 0; position < loop_.parameters.size(); ++position) {
      state_.push_back(declare_parameter(position));
      lowering_.bind(loop_.parameters[position], state_.back().value);
    }
    release_initial_arrays();
    mark_ = lowering_.site->mark_memory();
    if (loop_.index != nullptr) {
      const Expression bound = lowering_.scalar(loop_.bound);
      const auto trip = [&](Expression index) {
        lowering_.bind(loop_.index, Value::of(index));
        lower_trip();
      };
      const Expression zero(bound->element(), 0);
      with_invariants_ahead(lowering_, statement_, less(zero, bound), [&] {
        builder_.stride(zero, bound, 1, trip, Unrolling::Free,
                        loop_.index->hint.empty() ? "i" : loop_.index->hint.text());
      });
    } else {
      builder_.repeat([&] { return lowering_.evaluate(loop_.condition)[0].scalar; },
                      [&] { lower_trip(); });
    }
    for (std::size_t position = 0; position < state_.size(); ++position) {
      const Expression last = state_[position].last;
      lowering_.bind(statement_.results[position], last ? Value::of(last) : state_[position].value);
      if (state_[position].passing == Passing::Reference) {
        lowering_.scope->own(state_[position].value.block);
      }
    }
  }

 private:
  Passed declare_parameter(std::size_t position) {
    const Operand parameter = loop_.parameters[position];
    const Value initial = lowering_.value(loop_.initial[position]);
    if (!parameter->is_array()) {
      Passed passed{Passing::Scalar, new_state(lowering_, initial, parameter->hint.text())};
      if (initial.scalar && lowering_.site->counts_in_step(loop_, parameter)) {
        passed.last = builder_.declare(parameter->hint.text(), initial.scalar);
      }
      return passed;
    }
    if (lowering_.flow.is_in_place(statement_.results[position])) {
      return {Passing::InPlace, initial};
    }
    if (!lowering_.site->passes_by_reference(statement_, parameter)) {
      const Value home = lowering_.site->allocate(
          parameter->element(), lowering_.shape_of(parameter), parameter->hint.text(),
          lowering_.scope->escapes(statement_.results[position]));
      copy(lowering_, home, initial);
      return {Passing::Home, home};
    }
    Passed passed = declare_carrier(lowering_, parameter);
    assign_carrier(lowering_, passed,
                   lowering_.site->carried_parts(carriable(lowering_, initial), true));
    return passed;
  }

  /// The loop holds its own references, so that an initial array's memory can be used again.
  void release_initial_arrays() {
    Expressions still_used;
    for (const Passed& each : state_) {
      still_used.push_back(each.value.block);
    }
    for (const ir::Body* body : {&loop_.condition, &loop_.body}) {
      for (const Operand used : ir::free_variables(*body, loop_.parameters)) {
        if (used->is_array()) {
          still_used.push_back(lowering_.value(used).block);
        }
      }
    }
    lowering_.release(lowering_.scope->take_expired(still_used));
  }

  bool may_lie_in_a_home(Operand array) const {
    for (std::size_t position = 0; position < state_.size(); ++position) {
      if (state_[position].passing == Passing::Home &&
          lowering_.flow.may_occupy(array, loop_.parameters[position])) {
        return true;
      }
    }
    return false;
  }

  /// The new values may be views or updates of the old, so none is overwritten until all are safe.
  void overwrite_homes(Values given) {
    for (std::size_t position = 0; position < state_.size(); ++position) {
      if (state_[position].passing == Passing::Home &&
          may_lie_in_a_home(loop_.body.results[position])) {
        const Value& home = state_[position].value;
        const Value saved = lowering_.site->allocate(home.element, home.shape, "next", false);
        copy(lowering_, saved, std::exchange(given[position], saved));
      }
    }
    for (std::size_t position = 0; position < state_.size(); ++position) {
      if (state_[position].passing == Passing::Home) {
        copy(lowering_, state_[position].value, given[position]);
      }
    }
  }

  /// Gives the next values of each parameter's variables.
  std::vector<Expressions> prepare_next_state(const Values& given) {
    Values secured;
    for (std::size_t position = 0; position < state_.size(); ++position) {
      if (state_[position].passing == Passing::Reference) {
        secured.push_back(lowering_.site->secure(given[position]));
      }
    }
    overwrite_homes(given);
    lowering_.site->free_to_mark(mark_, secured);
    std::vector<Expressions> next(state_.size());
    auto array = secured.begin();
    for (std::size_t position = 0; position < state_.size(); ++position) {
      if (state_[position].passing == Passing::Reference) {
        next[position] = kept_parts(lowering_, *array++);
      } else if (given[position].scalar) {
        next[position] = {builder_.let("next", given[position].scalar)};
      }
    }
    return next;
  }

  void lower_trip() {
    BodyOptions options;
    for (std::size_t position = 0; position < state_.size(); ++position) {
      if (state_[position].passing == Passing::Reference) {
        options.results_escape = true;
        options.owned.push_back(loop_.parameters[position]);
      }
    }
    std::vector<Expressions> next;
    lowering_.lower_body(loop_.body, options,
                         [&](const Values& given) { next = prepare_next_state(given); });
    for (std::size_t position = 0; position < state_.size(); ++position) {
      if (state_[position].passing == Passing::Reference) {
        assign_carrier(lowering_, state_[position], next[position]);
      } else if (!next[position].empty()) {
        builder_.assign(state_[position].value.scalar, next[position][0]);
      }
      if (state_[position].last) {
        builder_.assign(state_[position].last, next[position][0]);
      }
    }
  }

  Lowering& lowering_;
  Builder& builder_;
  const ir::Statement& statement_;
  const ir::Loop& loop_;
  std::vector<Passed> state_;
  Expression mark_;
};

}  // namespace

void lower_operation(Lowering& lowering, const ir::Statement& statement, const ir::If& operation) {
  const Expression condition = lowering.scalar(operation.condition);
  if (condition->is_constant() && !schedule::has_array(statement.results)) {
    lowering.bind(statement.results,
                  lowering.evaluate(condition->is(1) ? operation.then_body : operation.else_body));
    return;
  }
  std::vector<Passed> results;
  for (std::size_t position = 0; position < statement.results.size(); ++position) {
    results.push_back(declare_result(lowering, statement, position));
    lowering.bind(statement.results[position], results.back().value);
  }
  lowering.builder.branch(
      condition, [&] { lower_arm(lowering, operation.then_body, results); },
      [&] { lower_arm(lowering, operation.else_body, results); });
}

/// Where a function is lowered into a kernel, its GPU bodies are in one thread already.
void lower_operation(Lowering& lowering, const ir::Statement& statement,
                     const ir::GpuBody& operation) {
  lowering.bind(statement.results, lowering.evaluate(operation.body));
}

void lower_operation(Lowering& lowering, const ir::Statement& statement,
                     const ir::Loop& /*operation*/) {
  LoopLowering(lowering, statement).lower();
}

}  // namespace raido::loops
