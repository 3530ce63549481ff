#include "loops/expression.h"

#include "loops/nodes.h"

namespace raido::loops {

Expression::Expression(Scalar type, std::int64_t number)
    : Expression(constant(ir::Constant::of(type, number))) {}

bool Node::is(std::int64_t number) const {
  if (form == Form::Broadcast) {
    return operands[0]->is(number);
  }
  return is_constant() && constant == ir::Constant::of(constant.type, number);
}

std::int64_t Node::integer_or(std::int64_t fallback) const {
  return is_constant() && is_integer(element()) ? constant.integer() : fallback;
}

Expression constant(ir::Constant value) {
  return make({.form = Form::Constant, .type = Type::number(value.type), .constant = value});
}

Expression new_variable(Type type, std::string_view name, bool is_mutable) {
  return make(
      {.form = Form::Variable, .type = type, .text = std::string(name), .is_mutable = is_mutable});
}

Expression new_symbol(Type type, std::string_view name) {
  return make({.form = Form::Symbol, .type = type, .text = std::string(name)});
}

Expression text(std::string_view contents) {
  return make({.form = Form::Text, .type = {Sort::Text}, .text = std::string(contents)});
}

Expression null(Type type) {
  return make({Form::Null, type});
}

Expression blank(Type type) {
  if (type.is_vector()) {
    return broadcast({type.element, 0});
  }
  return type.is_number() ? Expression(type.element, 0) : null(type);
}

Expression call(const Intrinsic& function, Expressions arguments) {
  return call(function, std::move(arguments), function.result);
}

Expression call(const Intrinsic& function, Expressions arguments, Type result) {
  if (&function == &intrinsics::unlikely && arguments[0]->is_constant()) {
    return arguments[0];
  }
  return make({.form = Form::Intrinsic,
               .type = result,
               .operands = std::move(arguments),
               .intrinsic = &function});
}

Expression contents(Expression block, Type buffer) {
  return make({Form::Contents, buffer, {block}});
}

Expression window(Expression buffer, Expression index) {
  return index->is(0) ? buffer : make({Form::Window, buffer->type, {buffer, index}});
}

Expression element(Expression buffer, Expression index) {
  return make({Form::Element, Type::number(buffer->element()), {buffer, index}});
}

Expression broadcast(Expression number) {
  return make({Form::Broadcast, Type::vector(number->element()), {number}});
}

Expression ramp(Expression first, Expression stride) {
  return stride->is(0) ? broadcast(first)
                       : make({Form::Ramp, Type::vector(first->element()), {first, stride}});
}

Expression lane_of(Expression vector, Expression lane) {
  return vector->form == Form::Broadcast
             ? vector->operands[0]
             : make({Form::Lane, Type::number(vector->element()), {vector, lane}});
}

Expression rotate(Expression vector, Expression distance) {
  return make({Form::Rotate, vector->type, {vector, distance}});
}

Expression alternate(Expression low, Expression high, bool odd) {
  return make({Form::Alternate, low->type, {low, high, odd}});
}

Expression vector_element(Access access, Expression buffer, Expression index, Expression across,
                          Expression mask) {
  return make({.form = Form::Element,
               .type = Type::vector(buffer->element()),
               .operands = {buffer, index, across, mask},
               .access = access});
}

Expression with_operands(Expression model, Expressions operands) {
  if (operands == model->operands) {
    return model;
  }
  if (model->form == Form::Primitive) {
    return fold(model->op, std::move(operands), model->element(), model->is_exact);
  }
  if (model->form == Form::Window) {
    return window(operands[0], operands[1]);
  }
  Node copy = *model.operator->();
  copy.operands = std::move(operands);
  return make(std::move(copy));
}

}  // namespace raido::loops
