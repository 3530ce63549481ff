#include "loops/builder.h"

namespace raido::loops {

void Builder::splice(Body body) {
  for (Statement& statement : body) {
    open_.back().push_back(std::move(statement));
  }
}

Body Builder::body(const Emit& contents) {
  open_.emplace_back();
  if (contents) {
    contents();
  }
  Body made = std::move(open_.back());
  open_.pop_back();
  return made;
}

Expression Builder::let(std::string_view name, Expression value) {
  const Expression number = value->form == Form::Broadcast ? value->operands[0] : value;
  const bool is_fixed =
      number->operands.empty() && !number->is_mutable &&
      (number->intrinsic == nullptr || number->intrinsic->kind == Intrinsic::Kind::Constant);
  if (is_fixed) {
    return value;
  }
  const Expression variable = new_variable(value->type, name);
  add(Bind{variable, value});
  return variable;
}

Expression Builder::declare(std::string_view name, Expression initial) {
  const Expression variable = new_variable(initial->type, name, true);
  add(Bind{variable, initial});
  return variable;
}

Expression Builder::declare(std::string_view name, Type type) {
  const Expression variable = new_variable(type, name, true);
  add(Bind{variable});
  return variable;
}

Expression Builder::array(std::string_view name, Type type, Expression count, Expressions initial) {
  const Expression variable = new_variable(type, name);
  add(Array{variable, count, std::move(initial)});
  return variable;
}

void Builder::assign(Expression target, Expression value) {
  if (value->is_constant()) {
    value = convert(value, target->element());
  }
  if (!target->is_variable()) {
    add(Store{target, value});
  } else if (target != value) {
    add(Assign{target, value});
  }
}

void Builder::run(const Intrinsic& function, Expressions arguments) {
  add(Do{call(function, std::move(arguments))});
}

void Builder::branch(Expression condition, const Emit& then, const Emit& otherwise) {
  if (condition->is_constant()) {
    splice(body(condition->is(1) ? then : otherwise));
    return;
  }
  If branch{condition, body(then), body(otherwise)};
  if (!branch.then_body.empty()) {
    add(std::move(branch));
  } else if (!branch.else_body.empty()) {
    add(If{negated(condition), std::move(branch.else_body)});
  } else {
    let("unused", condition);  // It may have an effect.
  }
}

void Builder::count(Expression begin, Expression end, const EmitFor& contents,
                    Unrolling unrolling) {
  stride(begin, end, 1, contents, unrolling);
}

void Builder::stride(Expression begin, Expression end, Expression step, const EmitFor& contents,
                     Unrolling unrolling, std::string_view name) {
  const Expression runs = less(begin, end);
  if (runs->is(0)) {
    return;
  }
  // The comparison has found the common type of two that are not both constants.
  const Scalar type = (runs->is_constant() ? end : runs->operands[0])->element();
  const Expression index = new_variable(Type::number(type), name);
  add(For{index, convert(begin, type), convert(end, type), convert(step, type), unrolling,
          body([&] { contents(index); })});
}

void Builder::repeat(const std::function<Expression()>& head, const Emit& contents) {
  While loop;
  loop.head = body([&] { loop.condition = head(); });
  loop.body = body(contents);
  add(std::move(loop));
}

}  // namespace raido::loops
