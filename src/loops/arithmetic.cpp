// Builds scalar operations, and folds those on integers and booleans. Floats are left alone, since
// the optimiser has folded what it safely can.

#include <algorithm>

#include "loops/nodes.h"

namespace raido::loops {
namespace {

/// A number, or a vector of it if the model is one.
Expression shaped_like(Expression model, Expression number) {
  return model->type.is_vector() ? broadcast(number) : number;
}

/// The constant that an operand is in every lane, or null.
Expression constant_in(Expression operand) {
  const Expression number = operand->form == Form::Broadcast ? operand->operands[0] : operand;
  return number->is_constant() ? number : Expression();
}

Expression evaluated(Op op, const Expressions& operands, Scalar result) {
  std::vector<ir::Constant> constants;
  for (const Expression operand : operands) {
    if (!constant_in(operand)) {
      return {};
    }
    constants.push_back(constant_in(operand)->constant);
  }
  const std::optional<ir::Constant> value = ir::fold_constants(op, constants, result);
  return value ? shaped_like(operands[0], constant(*value)) : Expression();
}

/// Rounding down, division by a power of two is a shift and the remainder a mask.
Expression cheaper_division(Op op, Expression x, Expression y) {
  const bool rounds_down = op == Op::Div || op == Op::Mod || is_unsigned(x->element());
  const std::int64_t divisor = constant_in(y) ? constant_in(y)->integer_or(0) : 0;
  if (!rounds_down || divisor <= 0 || !std::has_single_bit(static_cast<std::uint64_t>(divisor))) {
    return {};
  }
  const bool divides = op == Op::Div || op == Op::Quot;
  const std::int64_t other =
      divides ? std::countr_zero(static_cast<std::uint64_t>(divisor)) : divisor - 1;
  return primitive(divides ? Op::Shr : Op::And, {x, shaped_like(x, {x->element(), other})});
}

/// What `x op y` comes to where `y` is a special constant, or null.
Expression with_identity(Op op, Expression x, Expression y) {
  switch (op) {
    case Op::Add:
    case Op::Sub:
    case Op::Shr: return y->is(0) ? x : Expression();
    case Op::Quot: return y->is(1) ? x : Expression();
    case Op::Rem: return y->is(1) ? blank(x->type) : Expression();
    case Op::Mul:
    case Op::And:
      if (y->is(op == Op::Mul ? 1 : -1)) {
        return x;
      }
      return y->is(0) ? y : Expression();
    case Op::Or:
      if (y->is(0)) {
        return x;
      }
      return y->is(-1) ? y : Expression();
    default: return {};
  }
}

Expression simplified(Op op, Expression x, Expression y, bool is_exact) {
  if (const Expression same = with_identity(op, x, y)) {
    return same;
  }
  if (const Expression same = ir::is_commutative(op) ? with_identity(op, y, x) : Expression()) {
    return same;
  }
  if (is_exact && op == Op::Mul && x->is_constant() && y->is_exact && y->op == Op::Mul &&
      y->operands[0]->is_constant()) {
    return x * y->operands[0] * y->operands[1];
  }
  if (x == y && op == Op::Sub) {
    return blank(x->type);
  }
  if (x == y && (op == Op::Min || op == Op::Max)) {
    return x;
  }
  if (x == y && ir::result_type(op, Scalar::I64) == Scalar::Bool) {
    return shaped_like(x, op == Op::Eq || op == Op::Le);
  }
  return ir::is_division(op) && !is_exact ? cheaper_division(op, x, y) : Expression();
}

Expression simplified(Op op, const Expressions& operands, Scalar result, bool is_exact) {
  const Expression first = operands[0];
  if (op == Op::Select) {
    const bool is_decided = constant_in(first) || operands[1] == operands[2];
    return is_decided ? operands[first->is(0) ? 2 : 1] : Expression();
  }
  if (op == Op::Convert && first->element() == result) {
    return first;
  }
  if (is_float(first->element()) || is_float(result)) {
    return {};
  }
  if (const Expression value = evaluated(op, operands, result)) {
    return value;
  }
  if (op == Op::Not && first->form == Form::Primitive && first->op == Op::Not) {
    return first->operands[0];
  }
  return operands.size() == 2 ? simplified(op, first, operands[1], is_exact) : Expression();
}

/// Gives both operands one type.
Expressions unified(Expression x, Expression y) {
  const bool takes_second = x->is_constant() != y->is_constant()
                                ? x->is_constant()
                                : size_in_bytes(x->element()) < size_in_bytes(y->element());
  const Scalar type = (takes_second ? y : x)->element();
  return {convert(x, type), convert(y, type)};
}

Expression exact(Op op, Expression x, Expression y) {
  Expressions operands = unified(x, y);
  const Scalar type = operands[0]->element();
  return fold(op, std::move(operands), type, true);
}

}  // namespace

Expression fold(Op op, Expressions operands, Scalar result, bool is_exact) {
  if (const Expression simpler = simplified(op, operands, result, is_exact)) {
    return simpler;
  }
  const Type type = op == Op::Select ? operands[1]->type : Type{operands[0]->type.sort, result};
  return make({.form = Form::Primitive,
               .type = type,
               .operands = std::move(operands),
               .op = op,
               .is_exact = is_exact});
}

Expression primitive(Op op, Expressions operands) {
  const Scalar result =
      op == Op::Select ? operands[1]->element() : ir::result_type(op, operands[0]->element());
  return fold(op, std::move(operands), result, false);
}

Expression convert(Expression value, Scalar to) {
  return fold(Op::Convert, {value}, to, false);
}

Expression reinterpret(Expression value, Scalar to) {
  return fold(Op::Reinterpret, {value}, to, false);
}

Expression select(Expression condition, Expression if_true, Expression if_false) {
  const Expressions sides =
      if_true->type.is_number() ? unified(if_true, if_false) : Expressions{if_true, if_false};
  return primitive(Op::Select, {condition, sides[0], sides[1]});
}

Expression operator+(Expression x, Expression y) {
  return exact(Op::Add, x, y);
}
Expression operator-(Expression x, Expression y) {
  return exact(Op::Sub, x, y);
}
Expression operator*(Expression x, Expression y) {
  return exact(Op::Mul, x, y);
}
Expression operator/(Expression x, Expression y) {
  return exact(Op::Quot, x, y);
}
Expression operator%(Expression x, Expression y) {
  return exact(Op::Rem, x, y);
}

Expression binary(Op op, Expression x, Expression y) {
  return primitive(op, unified(x, y));
}

Expression divide_up(Expression count, Expression size) {
  return (count - 1) / size + 1;
}

Expression product(const Expressions& factors) {
  Expression result = 1;
  for (auto factor = factors.rbegin(); factor != factors.rend(); ++factor) {
    result = *factor * result;
  }
  return result;
}

Expression in_range(Expression index, Expression size) {
  return less(convert(index, Scalar::U64), convert(size, Scalar::U64));
}

}  // namespace raido::loops
