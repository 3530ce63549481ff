// The backward sweep of reverse mode, with its rule for each operation but loops (loops.cpp) and
// SOACs (soacs.cpp). sweep.h has an example.

#include "autodiff/sweep.h"

#include <algorithm>

#include "autodiff/keep.h"
#include "autodiff/scalar.h"
#include "ir/soacs.h"

namespace raido::autodiff {
namespace {

/// Subscripts that pick the single position at these indices.
std::vector<ir::Subscript> fixed(const Operands& indices) {
  std::vector<ir::Subscript> subscripts;
  for (const Operand index : indices) {
    subscripts.push_back({index});
  }
  return subscripts;
}

}  // namespace

Operands read_if_in_range(ir::Builder& builder, const Operands& arrays, const Operands& indices,
                          bool in_range) {
  Operand inside = builder.context.boolean(true);
  for (int level = 0; level < std::ssize(indices) && !in_range; ++level) {
    inside = builder.both(inside, builder.in_range(indices[level], arrays[0]->size(level)));
  }
  const auto parts = [&](bool exist) {
    Operands values;
    for (const Operand array : arrays) {
      values.push_back(exist ? builder.copy(builder.index(array, indices))
                             : builder.zeros(array->type.row(static_cast<int>(indices.size()))));
    }
    return values;
  };
  return builder.branch(inside, [&] { return parts(true); }, [&] { return parts(false); });
}

Operands Sweep::activate(OperandSpan values) {
  Operands variables;
  for (const Operand value : values) {
    variables.push_back(builder.emit(ir::Alias{value}, value->type));
    reversal.active.insert(variables.back());
  }
  return variables;
}

void Sweep::add(Operand operand, Adjoint change) {
  if (is_active(operand)) {
    adjoints.add(operand, change);
  }
}

Operands Sweep::active_inputs(const ir::Body& body, OperandSpan parameters) const {
  Operands inputs = ir::free_variables(body, parameters);
  std::erase_if(inputs, [&](Operand input) { return !is_active(input); });
  return inputs;
}

void Sweep::mark_active(const Recording& recording, const std::vector<Adjoint>& seeds) {
  const ir::Body body{recording.statements};
  if (!reversal.accumulators.empty()) {
    ir::trace_accumulators(body, reversal.accumulators);
  }
  Operands targets;
  for (std::size_t position = 0; position < seeds.size(); ++position) {
    if (seeds[position].value != nullptr) {
      targets.push_back(recording.results[position]);
    }
  }
  Operands candidates;
  for (const Statement* statement : body.statements) {
    for (const Operand result : statement->results) {
      // What is written to an accumulator of an enclosing SOAC has that accumulator's adjoint.
      (reversal.accumulators.contains(result) ? targets : candidates).push_back(result);
    }
  }
  const Dependences dependences = reversal.functions.dependences(body, ir::Derivative::Reverse);
  const ir::OperandSet changing = dependences.downstream(active_inputs(body, {}));
  const ir::OperandSet needed = dependences.upstream(std::move(targets));
  for (const Operand result : candidates) {
    if (result->element() != Scalar::Unit && changing.contains(result) && needed.contains(result)) {
      reversal.active.insert(result);
    }
  }
}

Operands Sweep::run(const ir::Lambda& lambda, OperandSpan arguments,
                    const std::function<std::vector<Adjoint>(const Operands&)>& seeds,
                    const ir::OperandMap<Operand>& saved) {
  const Recording recording = run_forward(reversal, lambda, arguments, saved);
  const std::vector<Adjoint> given = seeds(recording.results);
  mark_active(recording, given);
  for (std::size_t position = 0; position < given.size(); ++position) {
    add(recording.results[position], given[position]);
  }
  for (auto each = recording.statements.rbegin(); each != recording.statements.rend(); ++each) {
    visit(**each, recording);
  }
  return recording.results;
}

void Sweep::visit(const Statement& statement, const Recording& recording) {
  const auto matters = [&](Operand result) {
    return adjoints.has(result) || reversal.accumulators.contains(result);
  };
  if (std::ranges::none_of(statement.results, matters)) {
    return;
  }
  const ir::Under under(builder, ir::Provenance{statement.certificates, {}, statement.location});
  if (statement.is<ir::Loop>()) {
    reverse_loop(*this, recording.tapes.at(&statement));
  } else if (statement.is<ir::Soac>()) {
    reverse_soac(*this, statement);
  } else {
    ir::visit(statement, [&](const auto& operation) { reverse(operation, statement); });
  }
}

void Sweep::reverse(const ir::Primitive& primitive, const Statement& statement) {
  const Operand change = adjoints.take_value(statement.result());
  for (std::size_t position = 0; position < primitive.operands.size(); ++position) {
    const Operand operand = primitive.operands[position];
    if (is_active(operand) && has_partial(primitive, statement.result()->element(), position)) {
      add(operand, {scale_by_partial(builder, primitive, reversal.cheapest(statement.result()),
                                     position, change, operand->element())});
    }
  }
}

template <class T>
void Sweep::reverse(const T& operation, const Statement& statement) {
  const Operand result = statement.result();
  constexpr ir::Kind kind = T::kind;
  if (!adjoints.has(result)) {
    return;
  }
  if constexpr (kind == ir::Kind::Alias || kind == ir::Kind::Opaque) {
    add(operation.value, adjoints.take(result));
  } else if constexpr (kind == ir::Kind::Copy) {
    add(operation.array, adjoints.take(result));
  } else if constexpr (kind == ir::Kind::Index) {
    adjoints.add(operation.array, fixed(operation.indices), adjoints.take_value(result));
  } else if constexpr (kind == ir::Kind::Slice) {
    if (is_active(operation.array)) {
      adjoints.add(operation.array, operation.subscripts, adjoints.take_value(result));
    }
  } else if constexpr (kind == ir::Kind::Reshape) {
    add(operation.array,
        {builder.emit(ir::Reshape{adjoints.take_value(result)}, operation.array->type)});
  } else if constexpr (kind == ir::Kind::Rearrange) {
    std::vector<int> inverse(operation.permutation.size());
    for (int dimension = 0; dimension < std::ssize(inverse); ++dimension) {
      inverse[operation.permutation[dimension]] = dimension;
    }
    add(operation.array, {builder.rearrange(adjoints.take_value(result), std::move(inverse))});
  } else if constexpr (kind == ir::Kind::ArrayLiteral) {
    const Operand change = adjoints.take_value(result);
    for (std::int64_t row = 0; row < std::ssize(operation.rows); ++row) {
      add(operation.rows[row], {builder.index(change, {builder.i64(row)})});
    }
  } else if constexpr (kind == ir::Kind::Concat) {
    const Operand change = adjoints.take_value(result);
    Operand start = builder.i64(0);
    for (const Operand array : operation.arrays) {
      add(array, {builder.slice(change, {{start, array->size(), builder.i64(1)}})});
      start = builder.plus(start, array->size());
    }
  } else if constexpr (kind == ir::Kind::Update) {
    // The value gets the adjoint of the part that it overwrote, and the old array gets the rest.
    const Operand change = adjoints.take_owned(result);
    add(operation.value, {builder.copy(builder.slice(change, operation.subscripts)), true});
    add(operation.array, {builder.emit(ir::Update{change, operation.subscripts,
                                                  builder.zeros(operation.value->type)},
                                       change->type),
                          true});
  }
}

/// Each adjoint goes back to where its number came from.
void Sweep::reverse(const ir::Sort& sort, const Statement& statement) {
  if (sort.gives_order || !adjoints.has(statement.result())) {
    return;
  }
  const Operand change = adjoints.take_value(statement.result());
  const Operand order = ir::order_of(builder, sort.numbers);
  const auto write = [&](Operand place, const Operands& targets) {
    return builder.bind(
        ir::Accumulate{targets, {builder.index(order, {place})}, {builder.index(change, {place})}},
        builder.context.variables_like(targets));
  };
  const ir::Output output{.kind = ir::OutputKind::Accumulate,
                          .initial = {builder.blank(sort.numbers->type)},
                          .depth = 1};
  add(sort.numbers, {ir::accumulate_over(builder, order->size(), output, write)[0], true});
}

/// The write overwrites or adds, since the forward sweep has rewritten those with other operators.
void Sweep::reverse(const ir::Accumulate& write, const Statement& statement) {
  for (std::size_t position = 0; position < write.arrays.size(); ++position) {
    const Operand result = statement.results[position];
    const auto shared = reversal.accumulators.find(result);
    const bool is_shared = shared != reversal.accumulators.end();
    Operand change = is_shared ? shared->second : adjoints.take_owned(result);
    const Operand value = write.values[position];
    add(value, {read_if_in_range(builder, {change}, write.indices, write.in_range)[0], true});
    if (!is_shared && write.overwrites()) {
      change = builder.emit(
          ir::Accumulate{{change}, write.indices, {builder.zeros(value->type)}, {}, write.in_range},
          change->type);
    }
    if (!is_shared) {
      add(write.arrays[position], {change, true});
    }
  }
}

/// Emits a branch on the same condition. Each arm runs forward again and then backwards, and gives
/// the new adjoints of the active variables that either arm uses.
void Sweep::reverse(const ir::If& branch, const Statement& statement) {
  std::vector<Adjoint> seeds;
  for (const Operand result : statement.results) {
    seeds.push_back(adjoints.take(result));
  }
  Operands inputs = active_inputs(branch.then_body, {});
  for (const Operand input : active_inputs(branch.else_body, {})) {
    if (ir::position_of(input, inputs) < 0) {
      inputs.push_back(input);
    }
  }
  Operands before;
  for (const Operand input : inputs) {
    before.push_back(adjoints.has(input) ? adjoints.take_owned(input) : nullptr);
  }
  const auto arm = [&](const ir::Body& body) {
    return builder.body([&] {
      Sweep inner(reversal);
      for (std::size_t position = 0; position < inputs.size(); ++position) {
        inner.adjoints.add(inputs[position], {before[position], true});
      }
      inner.run({{}, body}, {}, [&](const Operands&) { return seeds; });
      return inner.adjoints.take_owned(inputs);
    });
  };
  if (inputs.empty()) {
    return;
  }
  Operands results;
  for (const Operand input : inputs) {
    results.push_back(builder.context.variable_like(input));
  }
  builder.bind(ir::If{branch.condition, arm(branch.then_body), arm(branch.else_body)}, results);
  results = separated(builder, *results[0]->definition, reversal.functions);
  for (std::size_t position = 0; position < inputs.size(); ++position) {
    adjoints.set(inputs[position], results[position]);
  }
}

void Sweep::reverse(const ir::Call& call, const Statement& statement) {
  Operands arguments;
  for (const Operand argument : call.arguments) {
    // The forward sweep gave the call a copy of each array, which the call may have overwritten.
    const auto* copy = ir::defined_by<ir::Copy>(argument);
    arguments.push_back(copy != nullptr ? copy->array : argument);
  }
  std::vector<bool> active;
  for (const Operand result : statement.results) {
    const bool is_size = std::ranges::any_of(statement.results, [&](Operand array) {
      return ir::position_of(result, array->type.shape) >= 0;
    });
    active.push_back(!is_size && adjoints.has(result));
    arguments.push_back(is_size ? result : adjoints.take_value(result));
  }
  const Operands changes =
      builder.call(reversal.functions.reverse(call.function, active), std::move(arguments));
  for (std::size_t position = 0; position < changes.size(); ++position) {
    add(call.arguments[position], {changes[position]});
  }
}

/// Applies a custom rule, and does not look at the function that the rule wraps.
void Sweep::reverse(const ir::Differentiate& custom, const Statement& statement) {
  Operands arguments = statement.results;
  for (const Operand result : statement.results) {
    arguments.push_back(adjoints.take_value(result));
  }
  const Operands changes = ir::apply(builder, custom.adjoint, arguments);
  for (std::size_t position = 0; position < changes.size(); ++position) {
    add(custom.arguments[position], {changes[position]});
  }
}

Operands emit_reverse(ir::Builder& builder, Functions& functions, const ir::Lambda& function,
                      OperandSpan arguments, OperandSpan seeds) {
  Reversal reversal{builder, functions};
  Sweep sweep(reversal);
  const Operands inputs = sweep.activate(arguments);
  std::erase_if(reversal.active, [](Operand input) { return input->element() == Scalar::Unit; });
  Operands all =
      sweep.run(with_costly_values_kept(builder.context, function), inputs, [&](const Operands&) {
        std::vector<Adjoint> given;
        for (const Operand seed : seeds) {
          given.push_back({seed});
        }
        return given;
      });
  ir::append(all, sweep.adjoints.take_owned(inputs));
  return all;
}

}  // namespace raido::autodiff
