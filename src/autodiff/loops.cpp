// Reverse mode for loops. The forward loop saves the state of each iteration in arrays, the *tape*.
// The backward loop takes the iterations last to first, and runs each again from its saved state:
//
//     loop x for i < n do f x   =>   loop (x, tape) for i < n do (f x, tape with [i] = x)
//                                    loop adjoint for i = n - 1 down to 0 do vjp f tape[i] adjoint
//
// All the state is taped, or logged (undo.h). What the backward loop does not read is dead code,
// and is removed later.

#include <algorithm>

#include "autodiff/keep.h"
#include "autodiff/sweep.h"
#include "optimise/analysis.h"

namespace raido::autodiff {
namespace {

bool holds_costly_work(const Statement& statement) {
  return statement.is<ir::Soac>() && ir::contains({{&statement}}, [](const Statement& each) {
           return std::ranges::any_of(each.results, is_costly);
         });
}

/// Whether the array is no larger than some array of the loop's state, up to a constant factor.
bool is_within_state(Operand array, const ir::Loop& loop) {
  const Operands& shape = array->type.shape;
  return std::ranges::any_of(loop.parameters, [&](Operand parameter) {
    return parameter->rank() >= array->rank() && std::ranges::all_of(shape, [&](Operand size) {
             return size->is_constant() || std::ranges::count(shape, size) <=
                                               std::ranges::count(parameter->type.shape, size);
           });
  });
}

/// The variables of the body that are better taped than computed again. These are costly values
/// that are no larger than the state, and elements read from arrays that change. Taping the element
/// means that the whole array need not be taped.
Operands values_to_keep(const ir::Loop& loop) {
  ir::OperandSet inner(loop.parameters.begin(), loop.parameters.end());
  inner.insert(loop.index);
  const auto is_inner = [&](Operand operand) { return inner.contains(operand); };
  Operands kept;
  for (const Statement* statement : loop.body.statements) {
    int rank_read = 0;
    for (const Operand free : ir::free_variables(*statement)) {
      rank_read = std::max(rank_read, is_inner(free) ? free->rank() : 0);
    }
    inner.insert(statement->results.begin(), statement->results.end());
    for (const Operand result : statement->results) {
      const bool shrinks =
          result->rank() < rank_read && (!result->is_array() || statement->is<ir::If>());
      const bool is_dear = result->is_array()
                               ? holds_costly_work(*statement) && is_within_state(result, loop)
                               : optimise::is_expensive(*statement);
      if ((shrinks || is_dear) && result->element() != Scalar::Unit &&
          std::ranges::none_of(result->type.shape, is_inner)) {
        kept.push_back(result);
      }
    }
  }
  return kept;
}

/// Emits an extra run of the loop, which finds the greatest value of each parameter that is the
/// size of another. The tape's rows are made that large. Emits nothing if no size changes.
ir::OperandMap<Operand> greatest_sizes(ir::Builder& builder, const ir::Loop& loop) {
  Operands sizes;
  for (const Operand parameter : loop.parameters) {
    for (const Operand size : parameter->type.shape) {
      if (ir::position_of(size, loop.parameters) >= 0 && ir::position_of(size, sizes) < 0) {
        sizes.push_back(size);
      }
    }
  }
  if (sizes.empty()) {
    return {};
  }
  ir::Rewriter trial(builder);
  ir::Loop measuring{trial.rebind(loop.parameters), {}, trial.rebind(loop.index), loop.bound};
  for (const Operand value : loop.initial) {
    measuring.initial.push_back(builder.copy(value));
  }
  const Operands so_far = builder.context.variables_like(sizes);
  ir::append(measuring.parameters, so_far);
  measuring.initial.resize(measuring.parameters.size(), builder.i64(0));
  measuring.body = builder.body([&] {
    Operands next = trial.inline_body(loop.body);
    for (std::size_t position = 0; position < sizes.size(); ++position) {
      next.push_back(builder.op(ir::Op::Max, {so_far[position], trial.lookup(sizes[position])}));
    }
    return next;
  });
  const Operands results = builder.context.variables_like(measuring.parameters);
  builder.bind(std::move(measuring), results);
  ir::OperandMap<Operand> greatest;
  for (std::size_t position = 0; position < sizes.size(); ++position) {
    greatest[sizes[position]] = results[loop.parameters.size() + position];
  }
  return greatest;
}

/// The subscripts of a value of the type in row `step` of its tape. The value may not fill the row.
std::vector<ir::Subscript> place_on_tape(ir::Builder& builder, Operand step, const ir::Type& type) {
  std::vector<ir::Subscript> subscripts = {{step}};
  for (const Operand size : type.shape) {
    subscripts.push_back({builder.i64(0), size, builder.i64(1)});
  }
  return subscripts;
}

/// The number of iterations, as an `i64` that is not negative.
Operand trips_of(ir::Builder& builder, const ir::Loop& loop) {
  return builder.op(ir::Op::Max, {builder.convert(loop.bound, Scalar::I64), builder.i64(0)});
}

/// The loop's parameters that are logged, and not taped.
struct Logged {
  std::vector<std::size_t> positions;
  std::vector<ir::OperandSet> versions;  ///< For each.

  explicit Logged(const ir::Loop& loop) {
    for (std::size_t position = 0; position < loop.parameters.size(); ++position) {
      if (ir::OperandSet own = versions_to_log(loop, position); !own.empty()) {
        positions.push_back(position);
        versions.push_back(std::move(own));
      }
    }
  }
};

/// Emits an extra run of the loop that counts the entries of each log, and gives empty logs with
/// room for those. Where the counts do not depend on the arrays, the optimiser keeps little of it.
std::vector<Log> make_logs(ir::Builder& builder, const ir::Loop& loop, const Logged& logged) {
  if (logged.positions.empty()) {
    return {};
  }
  Logger trial(builder, logged.versions);
  const auto start_logs = [&](const std::function<Operand(const Log&)>& capacity) {
    for (std::size_t each = 0; each < logged.positions.size(); ++each) {
      trial.logs[each] =
          empty_log(builder, loop.initial[logged.positions[each]], capacity(trial.logs[each]));
    }
  };
  start_logs([&](const Log&) { return builder.i64(0); });
  ir::Loop counting{trial.rebind(loop.parameters), {}, trial.rebind(loop.index), loop.bound};
  for (const Operand value : loop.initial) {
    counting.initial.push_back(builder.copy(value));
  }
  trial.enter(counting);
  counting.body = builder.body([&] {
    const Operands next = trial.inline_body(loop.body);
    return ir::joined(next, trial.state());
  });
  const Operands results = builder.context.variables_like(counting.parameters);
  builder.bind(std::move(counting), results);
  trial.set_state(OperandSpan(results).subspan(loop.parameters.size()));
  start_logs([](const Log& counted) { return counted[0]; });
  return trial.logs;
}

}  // namespace

Tape emit_taped_loop(ir::Builder& builder, const Statement& statement) {
  const ir::Loop& loop = *statement.as<ir::Loop>();
  const ir::Under under(builder, statement);
  const ir::OperandMap<Operand> greatest = greatest_sizes(builder, loop);
  const Logged logged(loop);
  const Operand trips = trips_of(builder, loop);

  Logger copier(builder, logged.versions);
  copier.logs = make_logs(builder, loop, logged);
  ir::Loop taping{copier.rebind(loop.parameters), loop.initial, copier.rebind(loop.index),
                  loop.bound};
  copier.enter(taping);
  Operands states = loop.parameters;
  for (std::size_t each = 0; each < logged.positions.size(); ++each) {
    states[logged.positions[each]] = copier.logs[each][0];
  }
  const Operands taped = ir::joined(states, values_to_keep(loop));
  for (const Operand value : taped) {
    ir::Type type = value->type;
    for (Operand& size : type.shape) {
      size = greatest.contains(size) ? greatest.at(size) : size;
    }
    taping.initial.push_back(builder.blank(type.array_of(trips)));
  }
  const Operands tapes =
      builder.context.variables_like(OperandSpan(taping.initial).last(taped.size()));
  ir::append(taping.parameters, tapes);
  taping.body = builder.body([&] {
    const Operand step = builder.convert(taping.index, Scalar::I64);
    Operands written = tapes;
    const auto write = [&](OperandSpan values) {
      for (const Operand value : values) {
        if (const int position = ir::position_of(value, taped); position >= 0) {
          const Operand current = copier.lookup(value);
          written[position] = builder.emit(
              ir::Update{tapes[position], place_on_tape(builder, step, current->type), current},
              tapes[position]->type);
        }
      }
    };
    write(states);
    for (const Statement* each : loop.body.statements) {
      copier.inline_body({{each}});
      write(each->results);
    }
    return ir::joined(ir::joined(copier.lookup(loop.body.results), copier.state()), written);
  });
  const Operands filled = builder.context.variables_like(tapes);
  copier.set_state(builder.context.variables_like(copier.state()));
  builder.bind(std::move(taping),
               ir::joined(ir::joined(statement.results, copier.state()), filled));

  Tape tape{&statement, ir::to_vector(OperandSpan(filled).first(loop.parameters.size()))};
  for (std::size_t position = loop.parameters.size(); position < taped.size(); ++position) {
    tape.values[taped[position]] = filled[position];
  }
  for (std::size_t each = 0; each < logged.positions.size(); ++each) {
    tape.logs[logged.positions[each]] = copier.logs[each];
  }
  return tape;
}

namespace {

/// Builds the backward loop. Its state is the sizes that change, the adjoints of the forward
/// loop's other state, the adjoints of what the body uses from outside, and then each logged array
/// with the length of its log.
class BackwardLoop {
 public:
  BackwardLoop(Sweep& sweep, const Tape& tape)
      : sweep_(sweep),
        builder_(sweep.builder),
        tape_(tape),
        loop_(*tape.loop->as<ir::Loop>()),
        inputs_(
            sweep.active_inputs(loop_.body, ir::joined(loop_.parameters, Operands{loop_.index}))) {
    for (const Operand parameter : loop_.parameters) {
      const auto has_it = [&](Operand array) {
        return ir::position_of(parameter, array->type.shape) >= 0;
      };
      const Operand result = tape.loop->results[roles_.size()];
      roles_.push_back(std::ranges::any_of(loop_.parameters, has_it) ? Role::Size
                       : sweep.is_active(result)                     ? Role::Active
                                                                     : Role::Passive);
    }
  }

  void emit() {
    ir::Context& context = builder_.context;
    ir::Rewriter renamer(builder_);
    ir::Loop backward{.index = context.variable({Scalar::I64}), .bound = trips_of(builder_, loop_)};
    for (std::size_t position = 0; position < roles_.size(); ++position) {
      if (const Operand result = tape_.loop->results[position]; roles_[position] != Role::Passive) {
        backward.parameters.push_back(renamer.rebind(loop_.parameters[position]));
        backward.initial.push_back(
            roles_[position] == Role::Size ? result : sweep_.adjoints.take_owned(result));
      }
    }
    for (const Operand input : inputs_) {
      backward.parameters.push_back(context.variable_like(input));
      backward.initial.push_back(sweep_.adjoints.take_owned(input));
    }
    const std::size_t adjoint_count = backward.parameters.size();
    for (const auto& [position, log] : tape_.logs) {
      const Operand result = tape_.loop->results[position];
      const auto restored = sweep_.restored.extract(result);
      const Operands own = {restored ? restored.mapped() : builder_.copy(result), log[0]};
      ir::append(backward.initial, own);
      ir::append(backward.parameters, context.variables_like(own));
    }
    backward.body = builder_.body([&] {
      const Operand last = builder_.minus(backward.bound, builder_.i64(1));
      return iterate(builder_.minus(last, backward.index), backward.parameters);
    });
    const Operands variables = context.variables_like(backward.parameters);
    const Statement* loop = context.statement(std::move(backward), variables, builder_.provenance);
    builder_.add(loop);
    Operands results = separated(builder_, *loop, sweep_.reversal.functions);
    note_restored(OperandSpan(results).subspan(adjoint_count));
    results.resize(adjoint_count);

    for (std::size_t position = 0; position < inputs_.size(); ++position) {
      sweep_.adjoints.set(inputs_[position], OperandSpan(results).last(inputs_.size())[position]);
    }
    auto next = results.begin();
    for (std::size_t position = 0; position < roles_.size(); ++position) {
      if (roles_[position] == Role::Active) {
        sweep_.add(loop_.initial[position], {*next, true});
      }
      next += roles_[position] != Role::Passive ? 1 : 0;
    }
  }

 private:
  /// What the backward loop carries for a parameter of the forward loop: the value of a `Size`,
  /// which other parameters' types need; the adjoint of an `Active` one; and nothing for a
  /// `Passive` one.
  enum class Role : std::uint8_t { Size, Active, Passive };

  /// The backward loop ends with the logged arrays as the forward loop was given them.
  void note_restored(OperandSpan logged) {
    for (const auto& [position, log] : tape_.logs) {
      if (const auto* copy = ir::defined_by<ir::Copy>(loop_.initial[position])) {
        sweep_.restored[copy->array] = logged[0];
      }
      logged = logged.subspan(2);
    }
  }

  /// Gives the forward loop's state at the start of iteration `step`. `logged` is the last part of
  /// the backward loop's own state.
  Operands restore(Operand step, OperandSpan logged) {
    ir::Rewriter restorer(builder_);
    for (std::size_t position = 0; position < roles_.size(); ++position) {
      const Operand parameter = loop_.parameters[position];
      Operand value = nullptr;
      if (const auto log = tape_.logs.find(position); log != tape_.logs.end()) {
        const Operand begin = builder_.index(tape_.states[position], {step});
        value = undo(builder_, logged[0], log->second, begin, logged[1]);
        logged = logged.subspan(2);
      } else {
        value = builder_.slice(tape_.states[position],
                               place_on_tape(builder_, step, restorer.lookup(parameter->type)));
      }
      restorer.substitute(parameter, value);
      if (roles_[position] == Role::Active) {
        sweep_.reversal.active.insert(value);
      }
      auto& accumulators = sweep_.reversal.accumulators;
      if (const auto shared = accumulators.find(tape_.loop->results[position]);
          shared != accumulators.end()) {
        accumulators.emplace(value, shared->second);
      }
    }
    return restorer.lookup(loop_.parameters);
  }

  /// Emits the backward loop's body, which reverses iteration `step`, and gives its next state.
  Operands iterate(Operand step, const Operands& state) {
    const Operands restored = restore(step, OperandSpan(state).last(2 * tape_.logs.size()));
    ir::OperandMap<Operand> saved;
    for (const Statement* statement : loop_.body.statements) {
      for (const Operand result : statement->results) {
        if (const auto kept = tape_.values.find(result); kept != tape_.values.end()) {
          saved[result] = builder_.index(kept->second, {step});
        }
      }
    }
    Sweep inner(sweep_.reversal);
    std::vector<Adjoint> seeds;
    auto next = state.begin();
    for (const Role role : roles_) {
      seeds.push_back({role == Role::Active ? *next : nullptr, true});
      next += role != Role::Passive ? 1 : 0;
    }
    for (const Operand input : inputs_) {
      inner.adjoints.set(input, *next++);
    }
    const Operand index = builder_.convert(step, loop_.index->element());
    inner.run(
        {ir::joined(loop_.parameters, Operands{loop_.index}), loop_.body},
        ir::joined(restored, Operands{index}), [&](const Operands&) { return seeds; }, saved);

    Operands results;
    for (std::size_t position = 0; position < roles_.size(); ++position) {
      if (roles_[position] != Role::Passive) {
        results.push_back(roles_[position] == Role::Size
                              ? restored[position]
                              : inner.adjoints.take_owned(restored[position]));
      }
    }
    ir::append(results, inner.adjoints.take_owned(inputs_));
    for (const auto& [position, log] : tape_.logs) {
      const auto again = inner.restored.find(restored[position]);
      results.push_back(again != inner.restored.end() ? again->second : restored[position]);
      results.push_back(builder_.index(tape_.states[position], {step}));
    }
    return results;
  }

  Sweep& sweep_;
  ir::Builder& builder_;
  const Tape& tape_;
  const ir::Loop& loop_;
  Operands inputs_;          ///< The active variables that the body uses from outside.
  std::vector<Role> roles_;  ///< One for each parameter of the forward loop.
};

}  // namespace

void reverse_loop(Sweep& sweep, const Tape& tape) {
  BackwardLoop(sweep, tape).emit();
}

}  // namespace raido::autodiff
