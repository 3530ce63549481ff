#include "autodiff/scalar.h"

#include <numbers>

namespace raido::autodiff {
namespace {

using ir::Op;
using ir::Operand;

/// Writes formulas over one scalar type.
struct Formula {
  ir::Builder& builder;
  Scalar type;

  Operand number(double value) const {
    return builder.context.constant(ir::Constant::of_float(type, value));
  }
  Operand of(Op op, Operand x) const { return builder.op(op, {x}); }
  Operand over(Operand x, Operand y) const { return builder.op(Op::Div, {x, y}); }
  Operand inverse(Operand x) const { return over(number(1), x); }
  Operand square(Operand x) const { return builder.times(x, x); }

  /// By the recurrence up to x + 6, then the asymptotic series; by reflection below one half.
  Operand digamma(Operand argument) const {
    const Operand reflects = builder.less(argument, number(0.5));
    Operand x = builder.select(reflects, builder.minus(number(1), argument), argument);
    Operand sum = number(0);
    for (int step = 0; step < 6; ++step) {
      sum = builder.minus(sum, inverse(x));
      x = builder.plus(x, number(1));
    }
    const Operand step = inverse(square(x));
    Operand series = number(0);
    for (const double coefficient :
         {-691.0 / 32760, 1.0 / 132, -1.0 / 240, 1.0 / 252, -1.0 / 120, 1.0 / 12}) {
      series = builder.times(builder.plus(series, number(coefficient)), step);
    }
    sum = builder.plus(sum, of(Op::Log, x));
    sum = builder.minus(sum, builder.plus(series, over(number(0.5), x)));
    const Operand pi = number(std::numbers::pi);
    return builder.select(
        reflects, builder.minus(sum, over(pi, of(Op::Tan, builder.times(pi, argument)))), sum);
  }

  /// The derivative of `y = op(x)`.
  Operand unary(Op op, Operand x, Operand y) const {
    const Operand one = number(1);
    switch (op) {
      case Op::Abs: return of(Op::Sgn, x);
      case Op::Sqrt: return over(number(0.5), y);
      case Op::Cbrt: return over(number(1.0 / 3), square(y));
      case Op::Exp: return y;
      case Op::Log: return inverse(x);
      case Op::Log2: return over(number(std::numbers::log2e), x);
      case Op::Log10: return over(number(std::numbers::log10e), x);
      case Op::Log1p: return inverse(builder.plus(x, one));
      case Op::Sin: return of(Op::Cos, x);
      case Op::Cos: return of(Op::Neg, of(Op::Sin, x));
      case Op::Tan: return builder.plus(square(y), one);
      case Op::Asin: return inverse(of(Op::Sqrt, builder.minus(one, square(x))));
      case Op::Acos: return of(Op::Neg, unary(Op::Asin, x, y));
      case Op::Atan: return inverse(builder.plus(square(x), one));
      case Op::Sinh: return of(Op::Cosh, x);
      case Op::Cosh: return of(Op::Sinh, x);
      case Op::Tanh: return builder.minus(one, square(y));
      case Op::Asinh: return inverse(of(Op::Sqrt, builder.plus(square(x), one)));
      case Op::Acosh: return inverse(of(Op::Sqrt, builder.minus(square(x), one)));
      case Op::Atanh: return inverse(builder.minus(one, square(x)));
      case Op::Gamma: return builder.times(y, digamma(x));
      case Op::Lgamma: return digamma(x);
      case Op::Erf:
        return builder.times(of(Op::Exp, of(Op::Neg, square(x))),
                             number(2 * std::numbers::inv_sqrtpi));
      case Op::Erfc: return of(Op::Neg, unary(Op::Erf, x, y));
      default: return nullptr;
    }
  }

  Operand power(bool by_base, Operand x, Operand y, Operand result) const {
    const Operand zero = number(0);
    if (by_base) {
      const Operand lower =
          builder.select(builder.equal(y, zero), zero, builder.minus(y, number(1)));
      return builder.times(y, builder.op(Op::Pow, {x, lower}));
    }
    const Formula real{builder, is_float(type) ? type : Scalar::F64};
    const Operand slope = builder.times(builder.convert(result, real.type),
                                        of(Op::Log, builder.convert(x, real.type)));
    return builder.select(builder.at_most(x, zero), zero, builder.convert(slope, type));
  }

  /// The derivative of `result = op(x, y)` by the first operand or the second.
  Operand binary(Op op, bool first, Operand x, Operand y, Operand result) const {
    switch (op) {
      case Op::Mul: return first ? y : x;
      case Op::Pow: return power(first, x, y, result);
      case Op::Div:
      case Op::Quot: return first ? inverse(y) : of(Op::Neg, over(result, y));
      case Op::Mod:
      case Op::Rem: return first ? number(1) : over(builder.minus(result, x), y);
      case Op::Hypot: return over(first ? x : y, result);
      case Op::Atan2: {
        const Operand first_square = square(x);
        const Operand radius = builder.plus(first_square, square(y));
        return over(first ? y : of(Op::Neg, x), radius);
      }
      case Op::Copysign:
        return first ? builder.op(Op::Copysign, {number(1), builder.times(x, result)}) : nullptr;
      case Op::Nextafter: return first ? number(1) : nullptr;
      default: return nullptr;
    }
  }
};

}  // namespace

Op addition_of(Scalar type) {
  return type == Scalar::Bool ? Op::Or : Op::Add;
}

Operand scale_by_partial(ir::Builder& builder, const ir::Primitive& operation, Operand result,
                         std::size_t position, Operand change, Scalar wanted) {
  const Formula formula{builder, result->element()};
  const ir::Operands& operands = operation.operands;
  const auto only_if = [&](Operand condition, bool truth) {
    const Operand zero = builder.context.constant(wanted, 0);
    return truth ? builder.select(condition, change, zero)
                 : builder.select(condition, zero, change);
  };
  switch (operation.op) {
    case Op::Add: return change;
    case Op::Sub: return position == 0 ? change : formula.of(Op::Neg, change);
    case Op::Neg: return formula.of(Op::Neg, change);
    case Op::Not: return wanted == Scalar::Bool ? change : nullptr;
    case Op::Convert: {
      const bool is_flag =
          operands[0]->element() == Scalar::Bool || result->element() == Scalar::Bool;
      return is_flag ? nullptr : builder.convert(change, wanted);
    }
    case Op::Reinterpret: return builder.emit(ir::Primitive{Op::Reinterpret, {change}}, {wanted});
    case Op::Select: return position == 0 ? nullptr : only_if(operands[0], position == 1);
    case Op::Min:
    case Op::Max: return only_if(builder.equal(result, operands[0]), position == 0);
    case Op::Fma: return position == 2 ? change : builder.times(change, operands[1 - position]);
    case Op::Ldexp: return position == 0 ? builder.op(Op::Ldexp, {change, operands[1]}) : nullptr;
    default: break;
  }
  if ((operation.op == Op::Div || operation.op == Op::Quot) && position == 0) {
    return builder.op(operation.op, {change, operands[1]});
  }
  const Operand partial = operands.size() == 1 ? formula.unary(operation.op, operands[0], result)
                                               : formula.binary(operation.op, position == 0,
                                                                operands[0], operands[1], result);
  return partial != nullptr ? builder.times(change, partial) : nullptr;
}

}  // namespace raido::autodiff
