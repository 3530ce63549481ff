// Evaluates indexing, slicing, updates and ranges, with their checks.

#include "lower/evaluator.h"

namespace raido::lower {
namespace {

using ir::Op;

/// The positions that `start:end:stride` picks from `size`, and whether they are all there.
std::pair<ir::Subscript, Operand> slice_bounds(ir::Builder& builder, Operand size, Operand start,
                                               Operand end, Operand stride) {
  const Operand zero = builder.i64(0);
  const Operand one = builder.i64(1);
  if (stride == nullptr || stride == one) {
    start = start != nullptr ? start : zero;
    end = end != nullptr ? end : size;
    const Operand starts = builder.at_most(zero, start);
    const Operand ordered = builder.both(starts, builder.at_most(start, end));
    const Operand inside = builder.both(ordered, builder.at_most(end, size));
    const Operand valid = builder.either(inside, builder.equal(start, end));
    return {{start, builder.minus(end, start), one}, valid};
  }
  if (start == nullptr && end == nullptr && stride->is(-1)) {
    return {{builder.minus(size, one), size, stride}, builder.equal(zero, zero)};
  }
  const Operand backwards = builder.less(stride, zero);
  const Operand last_index = builder.minus(size, one);
  start = start != nullptr ? start : builder.select(backwards, last_index, zero);
  end = end != nullptr ? end : builder.select(backwards, builder.i64(-1), size);
  const Operand moves = builder.op(Op::Ne, {stride, zero});
  const Operand distance = builder.minus(end, start);
  const Operand rounded =
      builder.plus(distance, builder.minus(stride, builder.op(Op::Sgn, {stride})));
  const Operand count = builder.op(Op::Quot, {rounded, builder.select(moves, stride, one)});
  const Operand last = builder.plus(start, builder.times(builder.minus(count, one), stride));
  Operand inside = builder.less(zero, count);
  for (const Operand index : {start, last}) {
    inside = builder.both(inside, builder.in_range(index, size));
  }
  inside = builder.both(inside, builder.at_most(builder.i64(-1), end));
  return {{start, count, stride},
          builder.both(moves, builder.either(inside, builder.equal(count, zero)))};
}

/// For a number that is not negative. The form for small divisors is the one that proofs can use.
Operand divided_upwards(ir::Builder& builder, Operand number, Operand divisor) {
  const Operand one = builder.i64(1);
  if (divisor->is_constant() && divisor->constant.integer() <= INT32_MAX) {
    return builder.op(Op::Quot, {builder.plus(number, builder.minus(divisor, one)), divisor});
  }
  return builder.plus(builder.op(Op::Div, {builder.minus(number, one), divisor}), one);
}

}  // namespace

std::vector<Evaluator::Subscript> Evaluator::evaluate(
    const std::vector<check::Subscript>& subscripts) {
  const auto part = [&](const check::Expression* expression) {
    return expression != nullptr ? builder().convert(evaluate(*expression).leaf, Scalar::I64)
                                 : nullptr;
  };
  std::vector<Subscript> evaluated;
  evaluated.reserve(subscripts.size());
  for (const check::Subscript& each : subscripts) {
    evaluated.push_back({each.is_slice, part(each.start), part(each.end), part(each.stride)});
  }
  return evaluated;
}

Operand Evaluator::check_subscripts(const Value& array, const std::vector<Subscript>& subscripts,
                                    std::vector<ir::Subscript>& checked) {
  Operand valid = context.boolean(true);
  ir::Message message;
  ir::Message shape;
  message << "Index [";
  for (const Subscript& each : subscripts) {
    const Operand size = array.size(static_cast<int>(checked.size()));
    shape << "[" << size << "]";
    message << (checked.empty() ? "" : ", ");
    if (!each.is_slice) {
      checked.push_back({each.start});
      valid = builder().both(valid, builder().in_range(each.start, size));
      message << each.start;
      continue;
    }
    const auto [subscript, inside] =
        slice_bounds(builder(), size, each.start, each.end, each.stride);
    checked.push_back(subscript);
    valid = builder().both(valid, inside);
    message << each.start << ":" << each.end << (each.stride != nullptr ? ":" : "") << each.stride;
  }
  message << "] out of bounds for array of shape ";
  message.parts.insert(message.parts.end(), shape.parts.begin(), shape.parts.end());
  return require(valid, message << ".");
}

Value Evaluator::evaluate(const check::Index& index) {
  const Value array = evaluate(*index.array);
  std::vector<ir::Subscript> subscripts;
  const ir::Under under(builder(),
                        Operands{check_subscripts(array, evaluate(index.subscripts), subscripts)});
  return array.map([&](Operand leaf) { return builder().slice(leaf, subscripts); });
}

Value Evaluator::evaluate(const check::Update& update) {
  std::vector<std::vector<Subscript>> subscripts;
  subscripts.reserve(update.steps.size());
  for (const check::Step& step : update.steps) {
    subscripts.push_back(evaluate(step.subscripts));
  }
  const Value value = evaluate(*update.value);
  Value source = evaluate(*update.source);

  // An array of records is a record of arrays, so the fields can be selected before the indices.
  Value* target = &source;
  const check::Type* type = update.source->type;
  Operands certificates;
  std::vector<ir::Subscript> path;
  std::vector<std::size_t> open;  // The ranges in `path` that a later step subscripts again.
  for (std::size_t step = 0; step < update.steps.size(); ++step) {
    if (const Name field = update.steps[step].field; !field.empty()) {
      const auto& record = type->as<check::RecordType>();
      target = &target->parts[record.find(field)];
      type = record.fields[record.find(field)].type;
      continue;
    }
    const ir::Under under(builder(), certificates);
    const Operand leaf = target->leaves()[0];
    std::vector<ir::Subscript> more;
    certificates.push_back(check_subscripts(builder().slice(leaf, path), subscripts[step], more));
    for (std::size_t level = open.size(); level < more.size(); ++level) {
      type = type->as<check::ArrayType>().element;
    }
    path = builder().compose(path, more);
    open.clear();
    for (std::size_t level = 0; level < path.size(); ++level) {
      if (path[level].is_range()) {
        open.push_back(level);
      }
    }
  }
  if (path.empty()) {
    *target = value;
    return source;
  }

  const ir::Under under(builder(), certificates);
  const Operands values = value.leaves();
  std::size_t next = 0;
  *target = target->map([&](Operand leaf) {
    Operands shape = leaf->type.row(static_cast<int>(path.size())).shape;
    for (auto level = open.rbegin(); level != open.rend(); ++level) {
      shape.insert(shape.begin(), path[*level].count);
    }
    const Operand fitted = coerce(values[next++], shape, "The value does not fit the slice");
    return builder().emit(ir::Update{leaf, path, fitted}, leaf->type);
  });
  return source;
}

Value Evaluator::range(Operand first, Operand second, Operand end, check::RangeEnd ending) {
  using check::RangeEnd;
  ir::Builder& builder = this->builder();
  const Scalar type = first->element();
  const Operand start = builder.convert(first, Scalar::I64);
  const Operand stop = builder.convert(end, Scalar::I64);
  const Operand step = second != nullptr
                           ? builder.minus(builder.convert(second, Scalar::I64), start)
                           : builder.i64(ending == RangeEnd::Above ? -1 : 1);
  const Operand descends = builder.less(step, builder.i64(0));
  const Operand ascends = builder.less(builder.i64(0), step);
  const Operand up = ending == RangeEnd::Above ? context.boolean(false)
                                               : builder.both(ascends, builder.at_most(first, end));
  const Operand down = ending == RangeEnd::Below
                           ? context.boolean(false)
                           : builder.both(descends, builder.at_most(end, first));
  ir::Message message;
  message << "Range " << first << (second != nullptr ? ".." : "") << second
          << (ending == RangeEnd::Inclusive ? "..."
              : ending == RangeEnd::Below   ? "..<"
                                            : "..>")
          << end << " is invalid.";
  const Operand backwards = builder.minus(start, stop);
  const Operand distance = builder.select(descends, backwards, builder.minus(stop, start));
  const Operand span = builder.plus(distance, builder.i64(ending == RangeEnd::Inclusive ? 1 : 0));
  const Operand count = divided_upwards(
      builder, span, builder.op(Op::Max, {builder.op(Op::Abs, {step}), builder.i64(1)}));
  Operand valid = builder.either(up, down);
  // Only 64-bit ends can lie too far apart to count.
  for (const Operand length : size_in_bytes(type) == 8 ? Operands{distance, count} : Operands()) {
    valid = builder.both(valid, builder.at_most(builder.i64(0), length));
  }
  const Operand certificate = require(valid, std::move(message));
  const ir::Under under(builder, Operands{certificate});
  return builder.map(count, [&](Operand index) {
    return Operands{builder.convert(builder.plus(builder.times(index, step), start), type)};
  })[0];
}

}  // namespace raido::lower
