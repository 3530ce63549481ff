#include "loops/lower/gpu/thread.h"

#include <algorithm>

#include "loops/layout.h"
#include "loops/lower/folds.h"
#include "loops/lower/gpu/host.h"
#include "loops/lower/memory.h"
#include "loops/lower/operations.h"

namespace raido::loops::gpu {

/// A kernel has no calls: the callee's body is lowered in place.
bool Thread::take(const ir::Statement& statement) {
  if (const auto* call = statement.as<ir::Call>()) {
    const ir::Function& callee = lowering_.flow.function(call->function);
    lowering_.bind(callee.parameters, lowering_.values(call->arguments));
    lowering_.bind(statement.results, lowering_.evaluate(callee.body));
  } else if (const auto* tuning = statement.as<ir::Tuning>()) {
    const Expression size =
        chosen_size(lowering_, *tuning, kernel_.from_host(raw_size(lowering_, *tuning)));
    const Expression result =
        tuning->compared != nullptr ? at_most(size, lowering_.scalar(tuning->compared)) : size;
    lowering_.bind(statement.result(), Value::of(builder_.let("tuning", result)));
  } else {
    return false;
  }
  return true;
}

void report_failure(Builder& builder, Expression number, std::span<const Expression> values) {
  builder.branch(call(intrinsics::claim_failure, {number}), [&] {
    for (std::size_t position = 0; position < values.size(); ++position) {
      builder.run(intrinsics::report_value, {position, values[position]});
    }
  });
}

void Thread::fail(const ir::Assert& check) {
  const Expressions numbers = register_failure(lowering_, check);
  report_failure(builder_, numbers[0], std::span(numbers).subspan(1));
  kernel_.give_up();
}

void update_atomically(Lowering& lowering, const ir::Lambda& combine, Expression place,
                       Expression value) {
  Builder& builder = lowering.builder;
  const std::optional<Op> op = single_operation(combine);
  if (op && target::has_device_atomic(*op, place->element())) {
    builder.add(Atomic{*op, place, value});
    return;
  }
  const Expression old = builder.declare("old", blank(place->type));
  const Expression next = builder.declare("next", place->type);
  const Expression swapped = builder.declare("swapped", false);
  builder.add(CompareSwap{place, old, old, swapped});  // An atomic read.
  builder.repeat([&] {
    combine_into(lowering, combine, {Value::of(next)}, {Value::of(old)}, {Value::of(value)});
    builder.add(CompareSwap{place, old, next, swapped});
    return negated(swapped);
  });
}

/// A warp's threads may run in step, and then none leaves the loop until all can. So a thread takes
/// and releases the lock in one trip, even if the operator fails.
void Thread::update_under_lock(ElementUpdate update) {
  for (Value& place : update.places) {
    Type type = place.buffer->type;
    type.is_volatile = true;
    place.buffer = contents(memory_of(place), type);
  }
  const int exits = kernel_.exits();
  const Expression key = builder_.let("key", update.places[0].offset);
  builder_.repeat([&] {
    const Expression has_lock = builder_.let("has_lock", call(intrinsics::try_lock, {key}));
    builder_.branch(has_lock, [&] {
      kernel_.guarded([&] { update_elements(lowering_, update); });
      builder_.run(intrinsics::release_lock, {key});
    });
    return call(intrinsics::tries_again, {has_lock});
  });
  if (kernel_.exits() != exits) {
    builder_.branch(negated(kernel_.running), [&] { builder_.add(Leave{}); });
  }
}

void Thread::accumulate(const ElementUpdate& update) {
  const Value& place = update.places[0];
  const Contention& contention = place.contention;
  if (!contention.is_shared || update.operation.overwrites()) {
    Site::accumulate(update);
    return;
  }
  if (update.places.size() > 1 || place.is_array() || place.element == Scalar::Unit) {
    builder_.branch(update.in_range, [&] { update_under_lock(update); });
    return;
  }
  const auto update_at = [&](Expression where) {
    update_atomically(lowering_, update.operation.combine, where, update.values[0].scalar);
  };
  const auto update_copy = [&] {
    const Expression bin = builder_.let("bin", place.offset - contention.copy_start);
    builder_.branch(in_range(bin, contention.copy_bins), [&] {
      update_at(element(contention.copy,
                        convert(bin, Scalar::I32) * convert(contention.copy_spacing, Scalar::I32)));
    });
  };
  builder_.branch(update.in_range, [&] {
    builder_.branch(contention.has_copy ? contention.has_copy : false, update_copy,
                    [&] { update_at(place.first()); });
  });
}

Value Thread::allocate(Scalar element, const Expressions& shape, std::string_view name,
                       bool escapes) {
  const std::int64_t count = element == Scalar::Unit ? 0 : known_count(shape);
  if (escapes || count > kernel_.gpu.private_elements) {
    return kernel_.allocate_on_heap(element, shape);
  }
  return Value::dense(kernel_.private_array(name, element, std::max<std::int64_t>(count, 1)), 0,
                      shape);
}

void Thread::temporarily(const Builder::Emit& contents) {
  const Expression mark = mark_memory();
  contents();
  builder_.assign(kernel_.top, mark);
}

Expression Thread::table(std::string_view name, const std::vector<ir::Constant>& elements) {
  constexpr std::size_t fits_registers = 4;
  if (elements.size() <= fits_registers) {
    return {};
  }
  const Expression table = lowering_.table(name, Space::Constant, elements);
  return table ? table
               : kernel_.sent_from_host(lowering_.table(name, Space::Host, elements),
                                        std::ssize(elements));
}

void Thread::copy(const Value& to, const Value& from) {
  builder_.count(0, to.shape[0],
                 [&](Expression index) { write(lowering_, to.row(index), from.row(index)); });
}

/// A size that is known before a branch may still be nonsense until an arm has checked it.
bool Thread::passes_by_reference(const ir::Statement& statement, Operand array) const {
  if (const auto* loop = statement.as<ir::Loop>()) {
    return std::ranges::any_of(array->type.shape, [&](Operand size) {
      return ir::position_of(size, loop->parameters) >= 0;
    });
  }
  return !std::ranges::all_of(array->type.shape, &ir::Value::is_constant);
}

Carrier Thread::new_carrier(Scalar element, const Expressions& shape, std::string_view name,
                            bool is_mutable) const {
  const Expression offset = new_variable(intrinsics::i64, name, is_mutable);
  return {kernel_.heap_view(element, offset, shape), {offset}};
}

bool Thread::is_carriable(const Value& array) const {
  const Value model = kernel_.heap_view(array.element, array.offset, array.shape);
  return array.buffer == model.buffer && array.strides == model.strides;
}

Value Thread::secure(const Value& array) {
  return duplicate(lowering_, array);
}

/// Each array moves down the heap, in order, so none overwrites one that is still to move.
void Thread::free_to_mark(Expression mark, Values& secured) {
  builder_.assign(kernel_.top, mark);
  for (Value& array : secured) {
    array = duplicate(lowering_, array);
  }
}

}  // namespace raido::loops::gpu
