#include "loops/explicit/ranges.h"

#include <algorithm>
#include <bit>
#include <optional>

namespace raido::loops::kernels {
namespace {

/// For an operation whose extremes are at those of its operands. Nothing if it may overflow.
template <class Apply>
std::optional<Range> at_corners(Range first, Range second, const Apply& overflows) {
  Range range{INT64_MAX, INT64_MIN};
  for (const std::int64_t x : {first.least, first.most}) {
    for (const std::int64_t y : {second.least, second.most}) {
      std::int64_t result = 0;
      if (overflows(x, y, &result)) {
        return std::nullopt;
      }
      range = {std::min(range.least, result), std::max(range.most, result)};
    }
  }
  return range;
}

/// For operands that are not negative, in a type of this many bits.
std::optional<Range> of_naturals(Op op, Range x, Range y, int bits) {
  const bool shifts_within = y.most < bits - 1;
  switch (op) {
    case Op::Or:
    case Op::Xor: {
      const int width = std::bit_width(static_cast<std::uint64_t>(std::max(x.most, y.most)));
      return Range{0, static_cast<std::int64_t>((std::uint64_t{1} << width) - 1)};
    }
    case Op::Shl:
      if (!shifts_within || x.most > INT64_MAX >> y.most) {
        return std::nullopt;
      }
      return Range{x.least << y.least, x.most << y.most};
    case Op::Shr:
      return shifts_within ? Range{x.least >> y.most, x.most >> y.least} : Range{0, x.most};
    case Op::Div:
    case Op::Quot: return Range{0, x.most / std::max<std::int64_t>(y.least, 1)};
    case Op::Mod:
    case Op::Rem: return Range{0, std::min(x.most, std::max<std::int64_t>(y.most, 1) - 1)};
    default: return std::nullopt;
  }
}

std::optional<Range> of_binary(Op op, Range x, Range y, int bits) {
  switch (op) {
    case Op::Add:
      return at_corners(x, y, [](auto... all) { return __builtin_add_overflow(all...); });
    case Op::Sub:
      return at_corners(x, y, [](auto... all) { return __builtin_sub_overflow(all...); });
    case Op::Mul:
      return at_corners(x, y, [](auto... all) { return __builtin_mul_overflow(all...); });
    case Op::Min: return Range{std::min(x.least, y.least), std::min(x.most, y.most)};
    case Op::Max: return Range{std::max(x.least, y.least), std::max(x.most, y.most)};
    case Op::And:
      if (!x.is_natural() && !y.is_natural()) {
        return std::nullopt;
      }
      return Range{
          0, std::min(x.is_natural() ? x.most : INT64_MAX, y.is_natural() ? y.most : INT64_MAX)};
    default: return x.is_natural() && y.is_natural() ? of_naturals(op, x, y, bits) : std::nullopt;
  }
}

std::optional<Range> of_operation(Expression node,
                                  const std::function<Range(Expression)>& of_variable) {
  const auto operand = [&](std::size_t position) {
    return range_of(node->operands[position], of_variable);
  };
  if (node->op == Op::Select) {
    const Range first = operand(1);
    const Range second = operand(2);
    return Range{std::min(first.least, second.least), std::max(first.most, second.most)};
  }
  if (!has_ranges(node->operands[0]->element())) {
    return std::nullopt;
  }
  if (node->op == Op::Convert) {
    return operand(0);
  }
  return node->operands.size() == 2
             ? of_binary(node->op, operand(0), operand(1), 8 * size_in_bytes(node->element()))
             : std::nullopt;
}

}  // namespace

bool has_ranges(Scalar type) {
  return is_integer(type) && type != Scalar::U64;
}

Range range_of_type(Scalar type) {
  return {ir::Constant::lowest(type).integer(), ir::Constant::highest(type).integer()};
}

Range range_of(Expression integer, const std::function<Range(Expression)>& of_variable) {
  if (integer->is_constant()) {
    return {integer->constant.integer(), integer->constant.integer()};
  }
  if (integer->is_variable()) {
    return of_variable(integer);
  }
  const Range whole = range_of_type(integer->element());
  const std::optional<Range> range =
      integer->form == Form::Primitive ? of_operation(integer, of_variable) : std::nullopt;
  // A result that does not fit the type wraps around.
  return range && whole.least <= range->least && range->most <= whole.most ? *range : whole;
}

}  // namespace raido::loops::kernels
