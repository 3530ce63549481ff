#include "loops/lower/cpu/processor.h"

#include "loops/layout.h"
#include "loops/lower/cpu/sweep.h"
#include "loops/lower/folds.h"
#include "loops/lower/operations.h"

namespace raido::loops::cpu {
namespace {

/// Whether a profile should have the statement's time. A loop yields to what it holds.
bool is_cost_centre(const ir::Statement& statement) {
  const auto* loop = statement.as<ir::Loop>();
  const auto is_finer = [](const ir::Statement& inner) {
    return inner.is<ir::Soac>() || inner.is<ir::Call>();
  };
  return statement.location.file != nullptr &&
         (statement.is<ir::Soac>() || statement.is<ir::Copy>() || statement.is<ir::Concat>() ||
          statement.is<ir::Sort>() || statement.attributes.has(ir::Attributes::Versions) ||
          (loop != nullptr && !ir::contains(loop->body, is_finer)));
}

/// The letter by which a failure's format takes a value of the type.
char format_letter(Scalar type) {
  switch (type) {
    case Scalar::F16: return 'h';
    case Scalar::F32: return 'f';
    case Scalar::F64: return 'g';
    case Scalar::Bool: return 'b';
    default: return is_unsigned(type) ? 'u' : 'd';
  }
}

}  // namespace

bool Processor::take(const ir::Statement& statement) {
  if (!is_timed_ && is_cost_centre(statement)) {
    const Temporarily timed(is_timed_, true);
    builder_.run(intrinsics::begin_timing);
    lowering_.lower(statement);
    builder_.run(intrinsics::end_timing,
                 {text(statement.is<ir::Loop>() ? "loop" : "array operation"),
                  text(statement.location.describe())});
    return true;
  }
  if (statement.is<ir::Soac>()) {
    lower_soac(lowering_, *this, statement);
  }
  return statement.is<ir::Soac>();
}

void Processor::fail(const ir::Assert& check) {
  Expressions values;
  const std::string format = failure_format(check, [&](Operand operand) {
    const Scalar type = operand->element();
    values.push_back(
        convert(lowering_.scalar(operand), is_float(type) ? Scalar::F64 : Scalar::I64));
    return std::string{'%', format_letter(type)};
  });
  builder_.add(Fail{text(format), values});
  if (lowering_.soac_depth > 0 && !check.backtrace.empty()) {
    std::string message = "a check remains: ";
    for (const ir::Message::Part& part : check.message.parts) {
      message += part.text + (part.value != nullptr ? "_" : "");
    }
    lowering_.remark_once(format, {check.backtrace[0], message, "Check"});
  }
}

/// Threads that share a histogram update it with atomic operations, or under striped locks.
void Processor::accumulate(const ElementUpdate& update) {
  const Value& place = update.places[0];
  if (update.operation.overwrites() || !place.contention.is_shared) {
    Site::accumulate(update);
    return;
  }
  const auto update_shared = [&] {
    const std::optional<Op> op = single_operation(update.operation.combine);
    if (op && target::has_host_atomic(*op, place.element)) {
      builder_.add(Atomic{*op, place.first(), update.values[0].scalar});
      return;
    }
    const Expression lock = builder_.let("lock", call(intrinsics::lock, {place.start()}));
    update_elements(lowering_, update);
    builder_.run(intrinsics::unlock, {lock});
  };
  builder_.branch(update.in_range, [&] {
    builder_.branch(
        call(intrinsics::unlikely, {place.contention.is_shared}),
        [&] { builder_.add(InTurn{{}, builder_.body(update_shared)}); },
        [&] { update_elements(lowering_, update); });
  });
}

Expression Processor::allocate_buffer(Type type, const Expressions& shape, Expression copies,
                                      std::string_view name, bool escapes, Expression& block) {
  const std::int64_t bytes = bytes_of(type.element, shape)->integer_or(INT64_MAX);
  if (!escapes && bytes <= lowering_.target.processor.stack_bytes) {
    return builder_.array(name, type,
                          std::max<std::int64_t>(1, bytes / size_in_bytes(type.element)) * copies);
  }
  Expressions all = shape;
  if (!copies->is(1)) {
    all.push_back(copies);
  }
  block = builder_.let("block", call(intrinsics::allocate, {bytes_of(type.element, all)}));
  lowering_.scope->own(block);
  return builder_.let(name, contents(block, type));
}

Value Processor::allocate(Scalar element, const Expressions& shape, std::string_view name,
                          bool escapes) {
  Expression block;
  Value array = Value::dense(allocate_buffer(Type::buffer(element), shape, 1, name, escapes, block),
                             0, shape);
  array.block = block;
  return array;
}

Expression Processor::table(std::string_view name, const std::vector<ir::Constant>& elements) {
  return lowering_.table(name, Space::Host, elements);
}

void Processor::copy(const Value& to, const Value& from) {
  builder_.add(
      Copy{to.first(), from.first(), to.shape, to.strides, from.strides, lowering_.soac_depth > 0});
}

Carrier Processor::new_carrier(Scalar element, const Expressions& shape, std::string_view name,
                               bool is_mutable) const {
  Value view = Value::dense(new_variable(Type::buffer(element), name, is_mutable), 0, shape);
  view.block = new_variable({Sort::Block}, "block", is_mutable);
  return {view, {view.block, view.buffer}};
}

Expressions Processor::carried_parts(const Value& array, bool is_kept) const {
  Expression block = null({Sort::Block});
  if (array.block && array.block->serial >= first_own_) {
    block = is_kept ? call(intrinsics::retain, {array.block}) : array.block;
  }
  return {block, array.start()};
}

Value Processor::argument(Expression leaf, Scalar element, const Expressions& shape,
                          std::string_view name) {
  return Value::dense(
      builder_.let(name, call(intrinsics::leaf_data, {leaf}, Type::buffer(element))), 0, shape);
}

void Processor::give(Expression leaf, const Value& array) {
  const Expressions parts = carried_parts(array, true);
  builder_.run(intrinsics::give_array, {leaf, parts[0], parts[1]});
}

}  // namespace raido::loops::cpu
