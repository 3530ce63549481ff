// Evaluates indexing, slicing, updates and ranges, with their checks.
//
//     xs[i]      =>      let c = assert (0 <= i && i < n)
//                        let x = xs[i], under c
//
// Most of this file counts the elements of a slice or a range. The plain formula can overflow, and
// the optimiser's proofs cannot follow the exact one. So a strided slice or a 64-bit range gets
// both, and a test of the stride chooses between them. For a constant stride that test folds away.

#include "lower/subscripts.h"

namespace raido::lower {
namespace {

using ir::Op;

/// Emits the test of whether a stride is small enough for the plain formulas, which then overflow
/// only together with a number too large to be a size. It is a run-time test because a stride may
/// become a constant only after inlining.
Operand is_small(ir::Builder& builder, Operand stride) {
  constexpr std::int64_t limit = 1 << 16;
  return builder.both(builder.less(builder.i64(-limit), stride),
                      builder.less(stride, builder.i64(limit)));
}

/// How far apart two numbers are, as a `u64`, which always holds that.
Operand distance_between(ir::Builder& builder, Operand first, Operand second) {
  const Operand distance =
      builder.minus(builder.op(Op::Max, {first, second}), builder.op(Op::Min, {first, second}));
  return builder.convert(distance, Scalar::U64);
}

/// How many of 0, `step`, 2 * `step` and so on are at most `limit`. Both are `u64`. The result is
/// an `i64`, and is not positive if it overflows.
Operand multiples_up_to(ir::Builder& builder, Operand limit, Operand step) {
  const Operand divisor = builder.op(Op::Max, {step, builder.context.constant(Scalar::U64, 1)});
  const Operand steps = builder.convert(builder.op(Op::Div, {limit, divisor}), Scalar::I64);
  return builder.plus(steps, builder.i64(1));
}

/// The number of steps from `start` to just before `end`: the distance over the stride, rounded up
/// if it is positive and towards zero if not. It is negative if it is invalid or overflows.
Operand count_strides(ir::Builder& builder, Operand start, Operand end, Operand stride) {
  const Operand zero = builder.i64(0);
  const Operand one = builder.context.constant(Scalar::U64, 1);
  const Operand is_ahead = builder.select(builder.less(stride, zero), builder.less(end, start),
                                          builder.less(start, end));
  const Operand distance = distance_between(builder, start, end);
  const Operand step = distance_between(builder, zero, stride);
  const Operand count = multiples_up_to(builder, builder.minus(distance, one), step);
  // An end that lies behind the start by less than 2 * step - 1 gives an empty slice.
  const Operand half = builder.minus(distance, builder.op(Op::Shr, {distance, one}));
  return builder.select(is_ahead, count,
                        builder.select(builder.less(half, step), zero, builder.i64(-1)));
}

/// As `count_strides`, for a small stride. It is wrong if the distance overflows.
Operand count_small_strides(ir::Builder& builder, Operand start, Operand end, Operand stride) {
  const Operand spare = builder.minus(stride, builder.op(Op::Sgn, {stride}));
  const Operand divisor =
      builder.select(builder.equal(stride, builder.i64(0)), builder.i64(1), stride);
  return builder.op(Op::Quot, {builder.plus(builder.minus(end, start), spare), divisor});
}

/// The positions that `start:end:stride` picks from a dimension of `size`, and the condition that
/// the slice is valid. Parts that were left out are null.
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
  const bool has_both_ends = start != nullptr && end != nullptr;
  const Operand backwards = builder.less(stride, zero);
  const Operand last_index = builder.minus(size, one);
  start = start != nullptr ? start : builder.select(backwards, last_index, zero);
  end = end != nullptr ? end : builder.select(backwards, builder.i64(-1), size);
  const Operand small = is_small(builder, stride);
  Operand count = count_small_strides(builder, start, end, stride);
  if (!small->is(1)) {
    count = builder.select(small, count, count_strides(builder, start, end, stride));
  }
  const Operand last = builder.plus(start, builder.times(builder.minus(count, one), stride));
  Operand inside = builder.less(zero, count);
  for (const Operand index : {start, last}) {
    inside = builder.both(inside, builder.in_range(index, size));
  }
  inside = builder.both(inside, builder.at_most(builder.i64(-1), end));
  Operand is_empty = builder.equal(count, zero);
  if (has_both_ends) {
    // Between opposite extremes of `i64`, the distance wraps around to nearly 0, and would make the
    // slice look empty. Its sign is then wrong, which this detects.
    const Operand rises = builder.less(zero, builder.minus(end, start));
    const Operand is_exact = builder.equal(rises, builder.less(start, end));
    is_empty = builder.both(is_empty, builder.either(builder.op(Op::Not, {small}), is_exact));
  }
  const Operand moves = builder.op(Op::Ne, {stride, zero});
  // With at most one element the stride is never used. A huge one is replaced by 1, so that it
  // cannot overflow in the computation of an address.
  const Operand taken =
      builder.select(builder.either(small, builder.less(one, count)), stride, one);
  return {{start, count, taken}, builder.both(moves, builder.either(inside, is_empty))};
}

/// Divides a number that is not negative, rounding up. Small constant divisors get the form that
/// the optimiser's proofs understand.
Operand divided_upwards(ir::Builder& builder, Operand number, Operand divisor) {
  const Operand one = builder.i64(1);
  if (divisor->is_constant() && divisor->constant.integer() <= INT32_MAX) {
    return builder.op(Op::Quot, {builder.plus(number, builder.minus(divisor, one)), divisor});
  }
  return builder.plus(builder.op(Op::Div, {builder.minus(number, one), divisor}), one);
}

/// The direction and length of a range, as run-time values.
struct Progression {
  Operand ascends;
  Operand descends;
  Operand count;
  Operand is_countable;  ///< Whether `count` has not overflowed.
};

/// The progression by the plain formula, which is right for a type narrower than 64 bits or for a
/// small step. With `may_overflow`, it also checks that the distance and the count fit.
Progression plain_progression(ir::Builder& builder, Operand start, Operand step, Operand stop,
                              bool is_inclusive, bool may_overflow) {
  const Operand zero = builder.i64(0);
  const Operand descends = builder.less(step, zero);
  const Operand backwards = builder.minus(start, stop);
  const Operand distance = builder.select(descends, backwards, builder.minus(stop, start));
  const Operand span = builder.plus(distance, builder.i64(is_inclusive ? 1 : 0));
  const Operand count = divided_upwards(
      builder, span, builder.op(Op::Max, {builder.op(Op::Abs, {step}), builder.i64(1)}));
  Operand is_countable = builder.context.boolean(true);
  for (const Operand length : may_overflow ? Operands{distance, count} : Operands()) {
    is_countable = builder.both(is_countable, builder.at_most(zero, length));
  }
  return {builder.less(zero, step), descends, count, is_countable};
}

/// The progression for any three numbers, even where their differences overflow an `i64`.
Progression wide_progression(ir::Builder& builder, Operand first, Operand second, Operand end,
                             bool is_inclusive) {
  const Operand zero = builder.i64(0);
  const Operand limit = builder.minus(distance_between(builder, first, end),
                                      builder.context.constant(Scalar::U64, is_inclusive ? 0 : 1));
  const Operand count = multiples_up_to(builder, limit, distance_between(builder, first, second));
  const Operand is_empty =
      is_inclusive ? builder.context.boolean(false) : builder.equal(first, end);
  return {builder.less(first, second), builder.less(second, first),
          builder.select(is_empty, zero, count),
          builder.either(is_empty, builder.less(zero, count))};
}

/// Extends the `plain` progression of a 64-bit range to any step, by choosing the wide one when the
/// step is not small.
Progression widened(ir::Builder& builder, Progression plain, Operand first, Operand second,
                    Operand step, Operand end, bool is_inclusive) {
  // Between opposite extremes the step wraps around to nearly 0. Such a range is refused, since a
  // third case would hide the step of `n - 1..n - 2...0` from the optimiser.
  const Operand is_exact = builder.equal(plain.ascends, builder.less(first, second));
  plain.is_countable = builder.both(plain.is_countable, is_exact);
  const Operand small = is_small(builder, step);
  if (small->is(1)) {
    return plain;
  }
  const Progression wide = wide_progression(builder, first, second, end, is_inclusive);
  return {builder.select(small, plain.ascends, wide.ascends),
          builder.select(small, plain.descends, wide.descends),
          builder.select(small, plain.count, wide.count),
          builder.select(small, plain.is_countable, wide.is_countable)};
}

/// Subscripts that have been evaluated; a part that was left out is null.
struct Subscript {
  bool is_slice;
  Operand start;
  Operand end;
  Operand stride;
};

std::vector<Subscript> evaluate_subscripts(Evaluator& evaluator,
                                           const std::vector<check::Subscript>& subscripts) {
  const auto part = [&](const check::Expression* expression) {
    return expression != nullptr
               ? evaluator.builder().convert(evaluator.evaluate(*expression).leaf, Scalar::I64)
               : nullptr;
  };
  std::vector<Subscript> evaluated;
  evaluated.reserve(subscripts.size());
  for (const check::Subscript& each : subscripts) {
    evaluated.push_back({each.is_slice, part(each.start), part(each.end), part(each.stride)});
  }
  return evaluated;
}

/// Emits the bounds check and gives its certificate. Adds the IR's form of each subscript to
/// `checked`, which must start empty.
Operand check_subscripts(Evaluator& evaluator, const Value& array,
                         const std::vector<Subscript>& subscripts,
                         std::vector<ir::Subscript>& checked) {
  Operand valid = evaluator.context.boolean(true);
  ir::Message message;
  ir::Message shape;
  message << "Index [";
  for (const Subscript& each : subscripts) {
    const Operand size = array.size(static_cast<int>(checked.size()));
    shape << "[" << size << "]";
    message << (checked.empty() ? "" : ", ");
    if (!each.is_slice) {
      checked.push_back({each.start});
      valid = evaluator.builder().both(valid, evaluator.builder().in_range(each.start, size));
      message << each.start;
      continue;
    }
    const auto [subscript, inside] =
        slice_bounds(evaluator.builder(), size, each.start, each.end, each.stride);
    checked.push_back(subscript);
    valid = evaluator.builder().both(valid, inside);
    message << each.start << ":" << each.end << (each.stride != nullptr ? ":" : "") << each.stride;
  }
  message << "] out of bounds for array of shape ";
  message << shape;
  return evaluator.require(valid, message << ".");
}

}  // namespace

Value evaluate_index(Evaluator& evaluator, const check::Index& index) {
  const Value array = evaluator.evaluate(*index.array);
  std::vector<ir::Subscript> subscripts;
  const ir::Under under(
      evaluator.builder(),
      Operands{check_subscripts(evaluator, array, evaluate_subscripts(evaluator, index.subscripts),
                                subscripts)});
  return array.map([&](Operand leaf) { return evaluator.builder().slice(leaf, subscripts); });
}

Value evaluate_update(Evaluator& evaluator, const check::Update& update) {
  std::vector<std::vector<Subscript>> subscripts;
  subscripts.reserve(update.steps.size());
  for (const check::Step& step : update.steps) {
    subscripts.push_back(evaluate_subscripts(evaluator, step.subscripts));
  }
  const Value value = evaluator.evaluate(*update.value);
  Value source = evaluator.evaluate(*update.source);

  // An array of records is a record of arrays, so the fields can be selected before the indices.
  Value* target = &source;
  const check::Type* type = update.source->type;
  Operands certificates;
  std::vector<ir::Subscript> path;
  std::vector<std::size_t> open;  // The ranges in `path` that a later step subscripts again.
  for (std::size_t step = 0; step < update.steps.size(); ++step) {
    if (const Name field = update.steps[step].field; !field.empty()) {
      const auto& record = type->as<check::RecordType>();
      target = &target->parts.edit()[record.find(field)];
      type = record.fields[record.find(field)].type;
      continue;
    }
    const ir::Under under(evaluator.builder(), certificates);
    const Operand leaf = target->leaves()[0];
    std::vector<ir::Subscript> more;
    certificates.push_back(
        check_subscripts(evaluator, evaluator.builder().slice(leaf, path), subscripts[step], more));
    for (std::size_t level = open.size(); level < more.size(); ++level) {
      type = type->as<check::ArrayType>().element;
    }
    path = evaluator.builder().compose(path, more);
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

  const ir::Under under(evaluator.builder(), certificates);
  const Operands values = value.leaves();
  std::size_t next = 0;
  *target = target->map([&](Operand leaf) {
    Operands shape = leaf->type.row(static_cast<int>(path.size())).shape;
    for (auto level = open.rbegin(); level != open.rend(); ++level) {
      shape.insert(shape.begin(), path[*level].count);
    }
    const Operand fitted =
        evaluator.coerce(values[next++], shape, "The value does not fit the slice");
    return evaluator.builder().emit(ir::Update{leaf, path, fitted}, leaf->type);
  });
  return source;
}

Value emit_range(Evaluator& evaluator, Operand first, Operand second, Operand end,
                 check::RangeEnd ending) {
  using check::RangeEnd;
  ir::Builder& builder = evaluator.builder();
  const Scalar type = first->element();
  const Operand start = builder.convert(first, Scalar::I64);
  const Operand stop = builder.convert(end, Scalar::I64);
  const Operand step = second != nullptr
                           ? builder.minus(builder.convert(second, Scalar::I64), start)
                           : builder.i64(ending == RangeEnd::Above ? -1 : 1);
  const bool is_wide = size_in_bytes(type) == 8;
  const bool is_inclusive = ending == RangeEnd::Inclusive;
  Progression progression = plain_progression(builder, start, step, stop, is_inclusive, is_wide);
  if (is_wide && second != nullptr) {
    progression = widened(builder, progression, first, second, step, end, is_inclusive);
  }
  const auto [ascends, descends, count, is_countable] = progression;
  const Operand up = ending == RangeEnd::Above ? evaluator.context.boolean(false)
                                               : builder.both(ascends, builder.at_most(first, end));
  const Operand down = ending == RangeEnd::Below
                           ? evaluator.context.boolean(false)
                           : builder.both(descends, builder.at_most(end, first));
  ir::Message message;
  message << "Range " << first << (second != nullptr ? ".." : "") << second
          << (ending == RangeEnd::Inclusive ? "..."
              : ending == RangeEnd::Below   ? "..<"
                                            : "..>")
          << end << " is invalid.";
  const Operand valid = builder.both(builder.either(up, down), is_countable);
  const Operand certificate = evaluator.require(valid, std::move(message));
  const ir::Under under(builder, Operands{certificate});
  return builder.map(count, [&](Operand index) {
    return Operands{builder.convert(builder.plus(builder.times(index, step), start), type)};
  })[0];
}

}  // namespace raido::lower
