#include <algorithm>

#include "codegen/c/vector_code.h"
#include "codegen/emit/emitter.h"

namespace raido::codegen {

using namespace ir;

namespace {

/// Whether the body is safe, and cheap enough, to run with no lane active.
bool is_harmless(const Body& body) {
  return body.statements.size() <= 8 && !has_array(body.results) &&
         std::all_of(body.statements.begin(), body.statements.end(), [](const Statement* each) {
           const auto* primitive = each->as<Primitive>();
           return primitive != nullptr && !is_division(primitive->op) &&
                  !is_expensive(primitive->op, primitive->operands[0]->element());
         });
}

}  // namespace

Code Emitter::active_and(const Code& condition) const {
  return gang_->mask.empty() ? condition
                             : vector_call("and", Scalar::Bool, {gang_->mask, condition});
}

void Emitter::where(const Value& condition, const std::function<void()>& contents, bool may_trap) {
  const auto scoped = [&] { in_scope(contents); };
  if (condition.is_uniform()) {
    out_.branch(condition.text, scoped);
    return;
  }
  const Temporarily narrowed(gang_->mask,
                             out_.constant("rd_vbool", "active", active_and(condition.text)));
  out_.branch(may_trap ? fmt::format("rd_any({})", gang_->mask) : "1", scoped);
}

void Emitter::count_to(const Value& bound, std::string_view hint,
                       const std::function<void(const Value&)>& contents) {
  const std::string type = scalar_type(bound.element);
  const Value index{bound.element, out_.name(hint.empty() ? "i" : hint, type)};
  const Code test = bound.is_uniform() ? fmt::format("{} < {}", index.text, bound.text) : "";
  out_.block(fmt::format("for ({0} {1} = 0; {2}; {1}++)", type, index.text, test), [&] {
    if (bound.is_uniform()) {
      contents(index);
      return;
    }
    const Code below =
        vector_operation(Op::Lt, bound.element, Scalar::Bool, {vector(index), vector(bound)});
    const Temporarily narrowed(gang_->mask, out_.constant("rd_vbool", "active", active_and(below)));
    out_.line("if (!rd_any({})) break;", gang_->mask);
    contents(index);
  });
}

Code Emitter::spill(Scalar type, const Code& vector) {
  Code lanes = out_.name("lanes");
  out_.line("{} {}[RD_LANES];", scalar_type(type), lanes);
  out_.line("{};", memory_call("store", type, {lanes, to_memory(type, vector)}));
  return lanes;
}

void Emitter::each_lane(Values values, const std::function<void(const Values&)>& contents) {
  for (Value& each : values) {
    if (each.is_array() && !each.is_uniform()) {
      each.text =
          plus(each.text, each.form == Form::Linear ? times("(rd_i64)lane", each.across)
                                                    : spill(Scalar::I64, each.across) + "[lane]");
    } else if (!each.is_uniform()) {
      each.text = spill(each.element, vector(each)) + "[lane]";
    }
  }
  out_.block(fmt::format("RD_EACH_ACTIVE({})", active()), [&] {
    const Temporarily scalar_code(gang_, nullptr);
    for (Value& each : values) {
      if (std::exchange(each.form, Form::Uniform) != Form::Uniform) {
        each.across.clear();
        each.made_under.reset();
        each = named(each, "one");
      }
    }
    in_scope([&] { contents(values); });
  });
}

/// Any arrays that the statement gives are accumulators, which it updates in place.
void Emitter::serialise(const Statement& statement) {
  const Operands used = free_variables(statement);
  const Values whole = values(used);
  Codes outputs;
  for (const Operand result : statement.results) {
    const bool is_scalar = !result->is_array() && result->element() != Scalar::Unit;
    outputs.push_back(is_scalar ? spill(result->element(), vector({result->element(), "0"})) : "");
  }
  each_lane(whole, [&](const Values& one_lane) {
    bind(used, one_lane);
    emit(statement);
    for (std::size_t position = 0; position < outputs.size(); ++position) {
      if (!outputs[position].empty()) {
        out_.line("{}[lane] = {};", outputs[position], text(statement.results[position]));
      }
    }
  });
  bind(used, whole);
  for (std::size_t position = 0; position < outputs.size(); ++position) {
    const Operand result = statement.results[position];
    if (result->is_array()) {
      bind(result, value(flow_.origin(result)));
    } else if (!outputs[position].empty()) {
      const Code loaded = from_memory(result->element(),
                                      memory_call("load", result->element(), {outputs[position]}));
      bind(result, named({result->element(), loaded, Form::Varying}, result->hint.text()));
    }
  }
}

/// Results that have a destination are built in it, and the others assigned to their variables,
/// in the lanes of `mask`.
void Emitter::emit_branch(const Statement& statement, const Body& body,
                          const Destinations& destinations, const Code& mask) {
  emit_body(body, {destinations, true}, [&](const Values& given) {
    for (std::size_t position = 0; position < given.size(); ++position) {
      const Value result = value(statement.results[position]);
      if (destinations[position]) {
        copy(*destinations[position], given[position]);
      } else if (!result.is_array()) {
        assign(result, given[position], mask);
      } else if (!flow_.is_in_place(statement.results[position])) {
        assign(result, prepared(result, given[position]));
      }
    }
  });
}

void Emitter::emit(const Statement& statement, const If& branch) {
  const Value condition = value(branch.condition);
  if (number_in(condition.text) && !has_array(statement.results)) {
    bind(statement.results, evaluate(condition.text == "1" ? branch.then_body : branch.else_body));
    return;
  }
  Destinations destinations(statement.results.size());
  for (std::size_t position = 0; position < destinations.size(); ++position) {
    const Operand result = statement.results[position];
    if (flow_.is_in_place(result)) {
      bind(result, value(flow_.origin(result)));
    } else if (result->is_array() && (!condition.is_uniform() || placements_.contains(result))) {
      destinations[position] = storage_for(result);
      bind(result, *destinations[position]);
    } else {
      bind(result, declare(result, varies(result)));
      if (result->is_array()) {
        own(value(result).block);
      }
    }
  }
  const auto then = [&] { emit_branch(statement, branch.then_body, destinations, ""); };
  if (condition.is_uniform()) {
    out_.branch(condition.text, then,
                [&] { emit_branch(statement, branch.else_body, destinations, ""); });
    return;
  }
  where(condition, then, !is_harmless(branch.then_body));
  where(
      {Scalar::Bool, vector_call("not", Scalar::Bool, {condition.text}), Form::Varying},
      [&] { emit_branch(statement, branch.else_body, destinations, gang_->mask); },
      !is_harmless(branch.else_body));
}

/// Where lanes leave a loop at different times, each keeps its last state. So an array stays where
/// it is, and the lanes that still run overwrite their part.
bool Emitter::is_overwritten(const Statement& loop, std::size_t position) const {
  const Operand result = loop.results[position];
  return result->is_array() && !flow_.is_in_place(result) && gang_ != nullptr &&
         gang_->lanes->diverges(*loop.as<Loop>());
}

void Emitter::overwrite_state(const Statement& statement, const Values& state, Values given) {
  const Loop& loop = *statement.as<Loop>();
  for (std::size_t position = 0; position < state.size(); ++position) {
    const auto is_source = [&](Operand parameter) {
      return flow_.may_alias(parameter, loop.body.results[position]);
    };
    if (is_overwritten(statement, position) && std::ranges::any_of(loop.parameters, is_source)) {
      given[position] = duplicate(given[position]);
    }
  }
  for (std::size_t position = 0; position < state.size(); ++position) {
    if (is_overwritten(statement, position)) {
      copy(state[position], given[position]);
    }
  }
}

/// Runs the loop's body once, and assigns the next state in the lanes of `mask`.
void Emitter::emit_trip(const Statement& statement, const Values& state, const Code& mask) {
  const Loop& loop = *statement.as<Loop>();
  BodyOptions options{.results_escape = true};
  std::vector<std::size_t> carried;
  for (std::size_t position = 0; position < state.size(); ++position) {
    if (!flow_.is_in_place(statement.results[position]) && !is_overwritten(statement, position)) {
      carried.push_back(position);
      if (state[position].is_array()) {
        options.owned.push_back(loop.parameters[position]);
      }
    }
  }
  Values next(state.size());
  emit_body(loop.body, options, [&](const Values& given) {
    for (const std::size_t position : carried) {
      next[position] = prepared(state[position], given[position]);
    }
    overwrite_state(statement, state, given);
  });
  // A lane that has left the loop never returns, so only what is used afterwards need be kept.
  for (const std::size_t position : carried) {
    assign(state[position], next[position], flow_.is_used(statement.results[position]) ? mask : "");
  }
}

void Emitter::emit(const Statement& statement, const Loop& loop) {
  const Temporarily repeated(may_repeat_, true);
  Values state;
  Values still_used;
  for (std::size_t position = 0; position < loop.parameters.size(); ++position) {
    const Operand parameter = loop.parameters[position];
    const Value initial = value(loop.initial[position]);
    if (flow_.is_in_place(statement.results[position])) {
      state.push_back(initial);
      still_used.push_back(initial);
    } else if (is_overwritten(statement, position)) {
      still_used.push_back(state.emplace_back(duplicate(initial)));
    } else if (initial.is_array()) {
      state.push_back(declare(parameter, varies(parameter)));
      assign(state.back(), prepared(state.back(), initial));
    } else {
      state.push_back(declare(parameter, varies(parameter), initial));
    }
    bind(parameter, state.back());
  }
  // The loop holds its own references, so that an initial array's memory can be used again.
  Operands used_inside = free_variables(loop.body, loop.parameters);
  if (loop.index == nullptr) {
    append(used_inside, free_variables(loop.condition, loop.parameters));
  }
  for (const Operand used : used_inside) {
    if (used->is_array()) {
      still_used.push_back(value(used));
    }
  }
  release_unless_used(still_used);

  if (loop.index != nullptr) {
    count_to(value(loop.bound), loop.index->hint.text(), [&](const Value& index) {
      bind(loop.index, index);
      emit_trip(statement, state, value(loop.bound).is_uniform() ? "" : gang_->mask);
    });
  } else if (varies(loop.condition.results[0])) {
    const Temporarily running(gang_->mask, out_.variable("rd_vbool", "running", active()));
    out_.block("for (;;)", [&] {
      const Value condition = evaluate(loop.condition)[0];
      out_.line("{} = {};", gang_->mask, active_and(vector(condition)));
      out_.line("if (!rd_any({})) break;", gang_->mask);
      emit_trip(statement, state, gang_->mask);
    });
  } else {
    out_.block("for (;;)", [&] {
      const Value condition = evaluate(loop.condition)[0];
      out_.line("if (!{}) break;", condition.text);
      emit_trip(statement, state, "");
    });
  }
  bind(statement.results, state);
  for (std::size_t position = 0; position < state.size(); ++position) {
    if (state[position].is_array() && !flow_.is_in_place(statement.results[position]) &&
        !is_overwritten(statement, position)) {
      own(state[position].block);
    }
  }
}

}  // namespace raido::codegen
