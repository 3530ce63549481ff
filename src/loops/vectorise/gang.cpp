#include "loops/vectorise/gang.h"

#include <algorithm>

#include "loops/layout.h"
#include "loops/passes/copies.h"
#include "support/temporarily.h"

namespace raido::loops {
namespace {

/// Whether the body is safe, and cheap enough, to run with no lane on.
bool is_harmless(const Body& body) {
  constexpr int most_operations = 8;
  bool is_safe = true;
  int operations = 0;
  for (const Statement& statement : body) {
    is_safe = is_safe && (statement.is<Bind>() || statement.is<Assign>());
    for_each_node(statement, [&](Expression node) {
      const bool is_operation = node->form == Form::Primitive;
      const bool is_cheap = is_operation && !ir::is_division(node->op) &&
                            !ir::is_expensive(node->op, node->operands[0]->element());
      is_safe = is_safe && node->type.is_number() && (node->operands.empty() || is_cheap);
      operations += is_operation ? 1 : 0;
    });
  }
  return is_safe && operations <= most_operations;
}

Lanewises as_lanewise(const Expressions& vectors) {
  Lanewises all;
  for (const Expression vector : vectors) {
    all.push_back({.vector = vector});
  }
  return all;
}

}  // namespace

Gang::Gang(Builder& builder, const target::Processor& processor, Expression lane, Expression count)
    : values(builder, processor,
             count == lane_count() ? all_lanes()
                                   : builder.let("active", call(intrinsics::first_lanes, {count}))),
      builder_(builder),
      lane_(lane),
      count_(count) {
  values.bind(lane, {0, 1});
}

void Gang::start(const Body& body, Expression index, Expression first) {
  values.bind(index, {first, 1});
  uniformity_.analyse(body, {index, lane_});
}

Expressions Gang::apply(const Operator& combine, const Lanewises& left, const Lanewises& right) {
  Expressions varying = {lane_};
  for (std::size_t position = 0; position < left.size(); ++position) {
    values.bind(varying.emplace_back(combine.left[position]), values.let("left", left[position]));
    values.bind(varying.emplace_back(combine.right[position]),
                values.let("right", right[position]));
  }
  uniformity_.analyse(combine.body, varying, combine.results);
  emit(combine.body);
  Expressions results;
  for (const Expression result : combine.results) {
    results.push_back(builder_.let("combined", values.widen(result).as_vector()));
  }
  return results;
}

Lanewises Gang::widen(const Expressions& expressions) {
  Lanewises all;
  for (const Expression each : expressions) {
    all.push_back(values.widen(each));
  }
  return all;
}

void Gang::emit(const Body& body) {
  for (const Statement& statement : body) {
    emit(statement);
  }
}

void Gang::emit(const Statement& statement) {
  const Temporarily located(builder_.location, statement.location);
  std::visit([&](const auto& operation) { emit(statement, operation); }, statement.operation);
}

void Gang::emit(const Statement& /*statement*/, const Bind& bind) {
  const Expression old = bind.variable;
  if (!old->is_mutable) {
    const Lanewise value = values.let(old->text, values.widen(bind.value));
    values.bind(old, value);
    if (bind.value->form == Form::Contents) {
      values.note_fresh(value.first);
    }
    return;
  }
  declared_under_[old] = values.mask;
  const Expression initial = bind.value ? bind.value : blank(old->type);
  if (!uniformity_.varies(old)) {
    values.bind(old, {builder_.declare(old->text, values.uniform(initial))});
    return;
  }
  if (!old->type.is_number()) {
    throw Refusal{"a buffer differs between iterations"};
  }
  values.bind(old, {.vector = builder_.declare(old->text, values.widen(initial).as_vector())});
  if (!bind.value) {
    unset_.insert(old);
  }
}

void Gang::emit(const Statement& /*statement*/, const Array& array) {
  const Expression buffer =
      builder_.array(array.variable->text, array.variable->type, values.uniform(array.count),
                     values.uniform(array.initial));
  values.bind(array.variable, {buffer});
  values.note_fresh(buffer);
}

/// Whether an assignment must blend, so that the lanes that are off keep their values. It need not
/// if all the lanes that declared the variable are on, or if no lane has a value yet. Nor need it
/// if the only lanes that are off have left the current loop, and nothing reads the variable after
/// that.
bool Gang::must_keep_other_lanes(Expression variable) const {
  const bool is_left_behind =
      values.mask == loop_.mask && uniformity_.ends_with(variable, *loop_.statement);
  return values.mask != declared_under_.at(variable) && !unset_.contains(variable) &&
         !is_left_behind;
}

void Gang::emit(const Statement& /*statement*/, const Assign& assign) {
  if (!declared_under_.contains(assign.variable)) {
    throw Refusal{"its iterations assign one variable"};
  }
  const Lanewise variable = values.widen(assign.variable);
  if (variable.is_uniform()) {
    builder_.assign(variable.first, values.uniform(assign.value));
    return;
  }
  const Expression value = values.widen(assign.value).as_vector();
  builder_.assign(variable.vector, must_keep_other_lanes(assign.variable)
                                       ? select(values.mask, value, variable.vector)
                                       : value);
  unset_.erase(assign.variable);
}

void Gang::emit(const Statement& /*statement*/, const Store& store) {
  const Expression buffer = values.uniform(store.place->operands[0]);
  const Lanewise index = values.widen(store.place->operands[1]);
  const Lanewise value = values.widen(store.value);
  if (index.is_uniform() && value.is_uniform()) {
    builder_.assign(element(buffer, index.first), value.first);
    return;
  }
  const Expression place = values.place(buffer, index, true);
  // The gang has an interleaved buffer to itself, so it may store the other lanes' values again.
  // Many processors store under a mask slowly, or one lane at a time.
  if (buffer->type.is_interleaved && place->access == Access::Consecutive) {
    const Expression whole = values.place(buffer, index, false);
    builder_.add(Store{whole, select(place->operands[3], value.as_vector(), whole)});
    return;
  }
  const bool may_stream =
      store.streams && place->access == Access::Consecutive && place->operands[3]->is(1);
  builder_.add(
      Store{place, value.as_vector(), may_stream ? values.uniform(store.streams) : Expression()});
}

void Gang::emit(const Statement& /*statement*/, const Do& effect) {
  builder_.add(Do{values.uniform(effect.call)});
}

void Gang::emit(const Statement& statement, const Call& call) {
  const auto differs = [&](Expression each) { return varies(each); };
  if (std::ranges::any_of(call.arguments, differs) || std::ranges::any_of(call.results, differs)) {
    emit_in_turn({statement});
  } else {
    builder_.add(Call{call.function, values.uniform(call.results), values.uniform(call.arguments)});
  }
}

/// Reports the first lane that has come here.
void Gang::emit(const Statement& /*statement*/, const Fail& fail) {
  const Expression lane = primitive(Op::Ctz, {call(intrinsics::bits, {values.mask})});
  Fail first{fail.format};
  for (const Lanewise& value : widen(fail.values)) {
    first.values.push_back(lane_of(value.as_vector(), lane));
  }
  builder_.add(std::move(first));
}

void Gang::emit_where(Expression condition, const Body& body) {
  if (body.empty()) {
    return;
  }
  const Temporarily narrowed(values.mask, builder_.let("active", both(values.mask, condition)));
  builder_.branch(is_harmless(body) ? true : call(intrinsics::any, {values.mask}),
                  [&] { emit(body); });
}

void Gang::emit(const Statement& /*statement*/, const If& branch) {
  const Lanewise condition = values.widen(branch.condition);
  if (condition.is_uniform()) {
    builder_.branch(
        condition.first, [&] { emit(branch.then_body); }, [&] { emit(branch.else_body); });
    return;
  }
  const Expression holds = builder_.let("holds", condition.vector);
  emit_where(holds, branch.then_body);
  emit_where(negated(holds), branch.else_body);
}

/// An assignment in a loop is not the first, even if none stands before it.
void Gang::note_repetition(const Statement& loop) {
  for (const Body* body : parts_of(loop).bodies) {
    for (const Expression variable : unset_.empty() ? ExpressionSet() : assigned_variables(*body)) {
      unset_.erase(variable);
    }
  }
}

void Gang::emit(const Statement& statement, const For& loop) {
  note_repetition(statement);
  const Expression begin = values.uniform(loop.begin);
  const Expression step = values.uniform(loop.step);
  const Lanewise end = values.widen(loop.end);
  if (end.is_uniform()) {
    const auto contents = [&](Expression index) {
      values.bind(loop.index, {index});
      emit(loop.body);
    };
    builder_.stride(begin, end.first, step, contents, loop.unrolling, loop.index->text);
    return;
  }
  const Expression ends = builder_.let("ends", end.as_vector());
  const Expression index = builder_.declare(loop.index->text, begin);
  Expression running;
  const auto head = [&] {
    running =
        builder_.let("active", both(values.mask, primitive(Op::Lt, {broadcast(index), ends})));
    return call(intrinsics::any, {running});
  };
  builder_.repeat(head, [&] {
    const Temporarily narrowed(values.mask, running);
    const Temporarily inside(loop_, {&statement, running});
    values.bind(loop.index, {builder_.let(loop.index->text, index)});
    emit(loop.body);
    builder_.assign(index, index + step);
  });
}

void Gang::emit(const Statement& statement, const While& loop) {
  note_repetition(statement);
  const auto body = [&] { emit(loop.body); };
  if (!uniformity_.varies(loop.condition)) {
    const auto head = [&] {
      emit(loop.head);
      return values.uniform(loop.condition);
    };
    builder_.repeat(head, body);
    return;
  }
  const Expression running = builder_.declare("running", values.mask);
  const Temporarily narrowed(values.mask, running);
  const Temporarily inside(loop_, {&statement, running});
  const auto head = [&] {
    emit(loop.head);
    builder_.assign(running, both(running, values.widen(loop.condition).as_vector()));
    return call(intrinsics::any, {running});
  };
  builder_.repeat(head, body);
}

void Gang::emit(const Statement& /*statement*/, const Reduce& contribution) {
  builder_.branch(is_original, [&] { reduce(contribution.reduction, widen(contribution.values)); });
}

/// In each round, a lane takes in the one that is twice as far back as in the round before.
Expressions Gang::scan_lanes(const Operator& combine, const Lanewises& terms) {
  Expressions totals;
  for (const Lanewise& term : terms) {
    totals.push_back(builder_.declare("scanned", term.as_vector()));
  }
  const auto round = [&](Expression number) {
    const Expression step = builder_.let("step", binary(Op::Shl, 1, number));
    const Expression too_early = call(intrinsics::first_lanes, {step});
    const Temporarily narrowed(values.mask,
                               builder_.let("active", both(values.mask, negated(too_early))));
    builder_.branch(count_ == lane_count() ? true : less(step, count_), [&] {
      Lanewises earlier;
      for (const Expression total : totals) {
        earlier.push_back({.vector = rotate(total, 0 - step)});
      }
      const Expressions combined = apply(combine, earlier, as_lanewise(totals));
      for (std::size_t position = 0; position < totals.size(); ++position) {
        builder_.assign(totals[position],
                        select(values.mask, combined[position], totals[position]));
      }
    });
  };
  builder_.count(0, call(intrinsics::lane_bits), round, Unrolling::Fully);
  return totals;
}

void Gang::emit(const Statement& /*statement*/, const Scan& scan) {
  const Expressions within = scan_lanes(scan.combine, widen(scan.values));
  const Expressions results = apply(scan.combine, widen(scan.carries), as_lanewise(within));
  for (std::size_t position = 0; position < results.size(); ++position) {
    values.bind(scan.results[position], {.vector = results[position]});
    builder_.assign(scan.carries[position], lane_of(results[position], count_ - 1));
  }
}

void Gang::emit(const Statement& /*statement*/, const Append& append) {
  const Expression kept =
      builder_.let("kept", both(values.mask, values.widen(append.keeps).as_vector()));
  for (std::size_t position = 0; position < append.buffers.size(); ++position) {
    const Expression buffer = values.uniform(append.buffers[position]);
    builder_.assign(vector_element(Access::Packed, buffer, append.count, 1, kept),
                    values.widen(append.values[position]).as_vector());
  }
  builder_.assign(append.count, append.count + call(intrinsics::count, {kept}));
}

void Gang::emit(const Statement& /*statement*/, const InTurn& turn) {
  const Expression stride =
      turn.place ? values.widen(turn.place->operands[1]).stride : Expression();
  // Code that gives values to the iteration is a call, and the rest adds to accumulators.
  const ExpressionSet assigned = assigned_variables(turn.body);
  const bool gives_values = std::ranges::any_of(
      free_variables(turn.body), [&](Expression free) { return assigned.contains(free); });
  builder_.branch(gives_values ? true : is_original, [&] {
    if (stride && is_modest(stride)) {
      emit(turn.body);
    } else {
      emit_in_turn(turn.body);
    }
  });
}

/// The variables that the code assigns pass through arrays, with an element for each lane.
void Gang::emit_in_turn(const Body& body) {
  const ExpressionSet assigned = assigned_variables(body);
  std::vector<std::pair<Expression, std::function<Expression(Expression)>>> inputs;
  std::vector<std::pair<Expression, Expression>> outputs;
  ExpressionMap<Expression> substitution;
  for (const Expression free : free_variables(body)) {
    const Lanewise value = values.widen(free);
    if (value.is_uniform()) {
      substitution[free] = value.first;
    } else if (assigned.contains(free)) {
      outputs.emplace_back(free, values.spill(value.vector));
    } else {
      inputs.emplace_back(free, values.reader_of(value));
    }
  }
  values.for_each_lane([&](Expression lane) {
    for (const auto& [variable, read] : inputs) {
      substitution[variable] = builder_.let(variable->text, read(lane));
    }
    for (const auto& [variable, array] : outputs) {
      substitution[variable] = builder_.declare(variable->text, element(array, lane));
    }
    builder_.splice(clone(body, substitution));
    for (const auto& [variable, array] : outputs) {
      builder_.assign(element(array, lane), substitution.at(variable));
    }
  });
  for (const auto& [variable, array] : outputs) {
    builder_.assign(values.widen(variable).vector, Widener::reload(array));
    unset_.erase(variable);
  }
}

/// Whole rows, one for each lane, are transposed into or out of an interleaved array.
void Gang::emit(const Statement& /*statement*/, const Copy& copy) {
  const Lanewise to = values.widen(copy.to->operands[1]);
  const Lanewise from = values.widen(copy.from->operands[1]);
  const auto start = [&](Expression place, const Lanewise& index) {
    return element(values.uniform(place->operands[0]), index.first);
  };
  if (to.is_uniform() && from.is_uniform()) {
    builder_.add(Copy{start(copy.to, to), start(copy.from, from), values.uniform(copy.shape),
                      values.uniform(copy.to_strides), values.uniform(copy.from_strides), true});
    return;
  }
  // One dimension may have any stride, as a reversed row does.
  const auto is_interleaved = [&](const Lanewise& index, const Expressions& strides) {
    return index.stride == Expression(1) &&
           (strides.size() == 1 || is_dense(copy.shape, strides, lane_count()));
  };
  const auto transpose = [&](const Intrinsic& function, Expression stride,
                             const Expressions& interleaved_strides) {
    const Expression step =
        copy.shape.size() == 1 ? values.uniform(interleaved_strides[0]) : lane_count();
    builder_.run(function, {window_at(start(copy.to, to)), window_at(start(copy.from, from)),
                            stride, step, values.uniform(product(copy.shape)),
                            size_in_bytes(copy.to->element()), values.mask});
  };
  const std::int64_t count = known_count(copy.shape);
  const bool is_long = count > 4;
  // Short rows are woven in registers, so both sides must be one block without gaps.
  const bool reads_block =
      from.stride == Expression(1) && is_dense(copy.shape, copy.from_strides, lane_count());
  const bool writes_block =
      values.mask->is(1) && to.stride == Expression(count) && is_dense(copy.shape, copy.to_strides);
  if (!is_long && count > 1 && reads_block && writes_block) {
    builder_.run(intrinsics::lanes_to_short_rows,
                 {window_at(start(copy.to, to)), window_at(start(copy.from, from)), count,
                  size_in_bytes(copy.to->element())});
    values.has_spaced_access = true;
  } else if (is_long && from.stride && is_interleaved(to, copy.to_strides) &&
             is_dense(copy.shape, copy.from_strides)) {
    transpose(intrinsics::rows_to_lanes, from.stride, copy.to_strides);
  } else if (is_long && to.stride && is_interleaved(from, copy.from_strides) &&
             is_dense(copy.shape, copy.to_strides)) {
    transpose(intrinsics::lanes_to_rows, to.stride, copy.from_strides);
  } else {
    emit(builder_.body([&] { emit_copy_loops(builder_, copy); }));
  }
}

}  // namespace raido::loops
