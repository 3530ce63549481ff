#include "loops/vectorise/widener.h"

#include <algorithm>

#include "loops/layout.h"

namespace raido::loops {
namespace {

Expression stride_of(const Lanewise& value) {
  return value.stride ? value.stride : 0;
}

Lanewise linear(Expression first, Expression stride) {
  return {first, stride->is(0) ? Expression() : stride};
}

/// The node's operation, wrapping, on operands that may be vectors.
Expression wrapping(Expression node, Expressions operands) {
  if (node->op == Op::Convert) {
    return convert(operands[0], node->element());
  }
  return node->op == Op::Reinterpret ? reinterpret(operands[0], node->element())
                                     : primitive(node->op, std::move(operands));
}

/// The node's operation on the first lane. That lane may be off, and then its index can be any
/// number if the stride is, so its arithmetic is exact only for modest strides.
Expression on_first_lane(Expression node, const std::vector<Lanewise>& operands) {
  Expressions firsts;
  bool is_tame = true;
  for (const Lanewise& operand : operands) {
    firsts.push_back(operand.first ? operand.first : Expression(node->element(), 0));
    is_tame = is_tame && is_modest(stride_of(operand));
  }
  return is_tame ? with_operands(node, firsts) : wrapping(node, firsts);
}

/// A sum of indices keeps its uniform part out of the vector, where it can join the address.
Lanewise sum_of_offsets(Expression node, const std::vector<Lanewise>& operands) {
  Expression offsets = broadcast(0);
  for (const Lanewise& operand : operands) {
    offsets = primitive(Op::Add,
                        {offsets, operand.vector ? operand.vector : ramp(0, stride_of(operand))});
  }
  return {on_first_lane(node, operands), {}, offsets};
}

}  // namespace

Expression Lanewise::as_vector() const {
  if (!vector) {
    return ramp(first, stride_of(*this));
  }
  return first ? primitive(Op::Add, {vector, broadcast(first)}) : vector;
}

Lanewise Widener::widen(Expression expression) {
  if (expression->is_variable()) {
    const auto found = values_.find(expression);
    return found != values_.end() ? found->second : Lanewise{expression};
  }
  if (expression->form == Form::Primitive) {
    return widen_primitive(expression);
  }
  if (expression->form == Form::Element) {
    const Expression buffer = uniform(expression->operands[0]);
    const Lanewise index = widen(expression->operands[1]);
    return index.is_uniform() ? Lanewise{element(buffer, index.first)}
                              : Lanewise{.vector = place(buffer, index, false)};
  }
  return {with_operands(expression, uniform(expression->operands))};
}

Expression Widener::uniform(Expression expression) {
  const Lanewise value = widen(expression);
  if (!value.is_uniform()) {
    throw Refusal{"a size or a buffer differs between iterations"};
  }
  return value.first;
}

Expressions Widener::uniform(const Expressions& expressions) {
  Expressions all;
  for (const Expression each : expressions) {
    all.push_back(uniform(each));
  }
  return all;
}

Lanewise Widener::let(std::string_view name, const Lanewise& value) {
  return {value.first ? builder_.let(name, value.first) : Expression(),
          value.stride ? builder_.let("stride", value.stride) : Expression(),
          value.vector ? builder_.let(name, value.vector) : Expression()};
}

Lanewise Widener::widen_primitive(Expression node) {
  std::vector<Lanewise> operands;
  for (const Expression operand : node->operands) {
    operands.push_back(widen(operand));
  }
  if (std::ranges::all_of(operands, &Lanewise::is_uniform)) {
    return {on_first_lane(node, operands)};
  }
  if (!node->type.is_number()) {
    throw Refusal{"a buffer differs between iterations"};
  }
  if (const std::optional<Lanewise> result = linear_result(node, operands)) {
    return *result;
  }
  if (node->is_exact && node->op == Op::Add && node->element() == Scalar::I64) {
    return sum_of_offsets(node, operands);
  }
  const bool has_form =
      target::has_vector_form(node->op, node->operands[0]->element(), node->element());
  return {.vector = has_form ? vector_result(node, operands) : result_by_lanes(node, operands)};
}

/// For arithmetic that keeps the lanes evenly spaced. Strides wrap as the values do.
std::optional<Lanewise> Widener::linear_result(Expression node,
                                               const std::vector<Lanewise>& operands) {
  const Scalar type = node->element();
  const Lanewise& first = operands[0];
  const Lanewise& last = operands.back();
  const auto has_vector = [](const Lanewise& operand) { return static_cast<bool>(operand.vector); };
  if (!is_integer(type) || size_in_bytes(type) < processor_.lane_bytes ||
      std::ranges::any_of(operands, has_vector)) {
    return std::nullopt;
  }
  Expression stride;
  if (node->op == Op::Add || node->op == Op::Sub) {
    stride = primitive(node->op, {stride_of(first), stride_of(last)});
  } else if (node->op == Op::Mul && first.is_uniform() != last.is_uniform()) {
    const Expression factor = convert((first.is_uniform() ? first : last).first, Scalar::I64);
    stride = primitive(Op::Mul, {(first.is_uniform() ? last : first).stride, factor});
  } else if (node->op == Op::Select && stride_of(operands[1]) == stride_of(last)) {
    stride = stride_of(last);
  } else if (node->op == Op::Convert &&
             size_in_bytes(type) <= size_in_bytes(first.first->element())) {
    stride = first.stride;
  } else {
    return std::nullopt;
  }
  return linear(on_first_lane(node, operands), stride);
}

Expression Widener::vector_result(Expression node, const std::vector<Lanewise>& operands) {
  const Scalar type = node->operands[0]->element();
  Expressions vectors;
  for (const Lanewise& operand : operands) {
    // What idle lanes hold could trap, or lead a library function down its slow path.
    const bool is_delicate =
        ir::is_expensive(node->op, type) ||
        (ir::is_division(node->op) && is_integer(type) && !operand.is_uniform());
    const Expression vector = operand.as_vector();
    vectors.push_back(is_delicate ? select(mask, vector, broadcast({vector->element(), 1}))
                                  : vector);
  }
  return wrapping(node, std::move(vectors));
}

Expression Widener::result_by_lanes(Expression node, const std::vector<Lanewise>& operands) {
  std::vector<std::function<Expression(Expression)>> readers;
  for (const Lanewise& operand : operands) {
    readers.push_back(reader_of(operand));
  }
  const Expression results = spill(blank(Type::vector(node->element())));
  for_each_lane([&](Expression lane) {
    Expressions numbers;
    for (const auto& read : readers) {
      numbers.push_back(read(lane));
    }
    builder_.assign(element(results, lane), wrapping(node, numbers));
  });
  return reload(results);
}

Expression Widener::place(Expression buffer, const Lanewise& index, bool is_stored) {
  if (index.vector) {
    return vector_element(Access::Gathered, buffer, index.first ? index.first : 0, index.vector,
                          mask);
  }
  const Expression stride = stride_of(index);
  const std::int64_t spacing = stride->integer_or(0);
  if (spacing == 1) {
    // An interleaved buffer has room for every lane, so a load needs no mask. A store needs one
    // only if a lane that is off now was on when the buffer was made, and so has data there.
    const auto made = made_under_.find(buffer);
    const bool has_same_lanes = made != made_under_.end() && made->second == mask;
    const bool needs_no_mask = buffer->type.is_interleaved && (!is_stored || has_same_lanes);
    return vector_element(Access::Consecutive, buffer, index.first, 1,
                          needs_no_mask ? all_lanes() : mask);
  }
  Access access = Access::Strided;
  if (spacing == -1 && !is_stored) {
    access = Access::Reversed;
  } else if (spacing >= 2 && spacing <= processor_.widest_spacing && mask->is(1)) {
    access = Access::Spaced;
    has_spaced_access = true;
  }
  return vector_element(access, buffer, index.first, stride, mask);
}

void Widener::for_each_lane(const Builder::EmitFor& contents) {
  const Expression rest = builder_.declare("rest", call(intrinsics::bits, {mask}));
  builder_.repeat([&] { return binary(Op::Ne, rest, 0); },
                  [&] {
                    const Expression lane =
                        builder_.let("lane", convert(primitive(Op::Ctz, {rest}), Scalar::I64));
                    builder_.assign(rest, binary(Op::And, rest, rest - 1));
                    contents(lane);
                  });
}

Expression Widener::spill(Expression vector) {
  const Expression array = builder_.array("lanes", Type::buffer(vector->element()), lane_count());
  builder_.assign(reload(array), vector);
  return array;
}

Expression Widener::reload(Expression array) {
  return vector_element(Access::Consecutive, array, 0, 1, all_lanes());
}

std::function<Expression(Expression)> Widener::reader_of(const Lanewise& value) {
  if (value.vector) {
    return [array = spill(value.as_vector())](Expression lane) { return element(array, lane); };
  }
  return [value](Expression lane) {
    if (value.is_uniform()) {
      return value.first;
    }
    const Expression offset =
        convert(primitive(Op::Mul, {lane, value.stride}), value.first->element());
    return primitive(Op::Add, {value.first, offset});
  };
}

}  // namespace raido::loops
