// Rules for scalar operations, assertions and aliases.

#include <algorithm>
#include <bit>

#include "optimise/simplifier.h"

namespace raido::optimise {
namespace {

using ir::Op;
using ir::Primitive;

Operand reemit(Simplifier& s, const Statement& statement, Op op, Operands operands) {
  const Scalar type = statement.result()->element();
  if (op == Op::Convert) {
    return s.convert(operands[0], type);
  }
  return op == Op::Reinterpret ? s.emit(Primitive{op, operands}, {type}) : s.op(op, std::move(operands));
}

/// Folds constants, and moves certificates from an operation that cannot trap to its result, so
/// that other rules can see through both.
Operand normalise(Simplifier& s, const Statement& statement, const Primitive& it) {
  Operands operands = it.operands;
  for (Operand& operand : operands) {
    const Operand source = s.through_alias(operand);
    operand = source != nullptr ? source : operand;
  }
  if (ir::is_commutative(it.op) && operands[0]->is_constant() && !operands[1]->is_constant()) {
    std::swap(operands[0], operands[1]);
  }
  if (const Operand folded = s.fold(it.op, operands, statement.result()->element())) {
    return folded;
  }
  const bool may_trap = ir::is_division(it.op) && is_integer(operands[0]->element()) &&
                        (!operands[1]->is_constant() || operands[1]->is(0));
  if (operands == it.operands && (may_trap || statement.certificates.empty())) {
    return nullptr;
  }
  const ir::Under under(s, may_trap ? s.provenance : ir::Provenance{.location = statement.location});
  return reemit(s, statement, it.op, std::move(operands));
}

/// (x + 3) - (y + x)  =>  3 - y, where all but one variable cancels
Operand collect_terms(Simplifier& s, const Statement& statement, const Primitive& it) {
  const Scalar type = statement.result()->element();
  if ((it.op != Op::Add && it.op != Op::Sub) || !is_integer(type)) {
    return nullptr;
  }
  const Linear form = Linear::of(statement.result());
  const Operand constant = s.context.constant(type, static_cast<std::int64_t>(form.constant));
  if (form.terms.empty()) {
    return constant;
  }
  const Operand atom = form.terms[0].atom;
  if (form.terms.size() > 1 || form.terms[0].coefficient != 1 || atom == statement.result() ||
      (it.op == Op::Add && it.operands == Operands{atom, constant})) {
    return nullptr;
  }
  return s.plus(atom, constant);
}

/// i < n  =>  true, inside a loop of i below n
Operand decide_condition(Simplifier& s, const Statement& statement, const Primitive& it) {
  if (statement.result()->element() != Scalar::Bool) {
    return nullptr;
  }
  if (it.op == Op::And || it.op == Op::Or) {
    for (int side = 0; side < 2; ++side) {
      if (it.operands[0] == it.operands[1] || s.ranges.proves(it.operands[side], it.op == Op::And)) {
        return it.operands[1 - side];
      }
    }
  }
  const std::optional<bool> truth = s.ranges.decide(it);
  return truth ? s.context.boolean(*truth) : nullptr;
}

/// !!x  =>  x,  !(x < y)  =>  y <= x
Operand negate(Simplifier& s, const Statement& /*statement*/, const Primitive& it) {
  const auto* inner = it.op == Op::Not ? ir::defined_by<Primitive>(it.operands[0]) : nullptr;
  if (inner == nullptr) {
    return nullptr;
  }
  const Operands& operands = inner->operands;
  if (inner->op == Op::Eq || inner->op == Op::Ne) {
    return s.op(inner->op == Op::Eq ? Op::Ne : Op::Eq, operands);
  }
  if ((inner->op == Op::Lt || inner->op == Op::Le) && !is_float(operands[0]->element())) {
    return s.op(inner->op == Op::Lt ? Op::Le : Op::Lt, {operands[1], operands[0]});
  }
  return inner->op == Op::Not ? operands[0] : nullptr;
}

/// select(c, x, false)  =>  c & x, and a select whose condition is known
Operand resolve_select(Simplifier& s, const Statement& statement, const Primitive& it) {
  if (it.op != Op::Select) {
    return nullptr;
  }
  const Operand condition = it.operands[0];
  for (const bool truth : {true, false}) {
    if (s.ranges.proves(condition, truth)) {
      return it.operands[truth ? 1 : 2];
    }
    const Operand constant = it.operands[truth ? 1 : 2];
    if (statement.result()->element() == Scalar::Bool && constant->is_constant()) {
      const Operand chosen = truth == constant->is(1) ? condition : s.op(Op::Not, {condition});
      return s.op(constant->is(1) ? Op::Or : Op::And, {chosen, it.operands[truth ? 2 : 1]});
    }
  }
  return nullptr;
}

/// select(c, 1, 2) == 1  =>  c, which is how a match sees a constructor chosen by a branch
Operand compare_select(Simplifier& s, const Statement& /*statement*/, const Primitive& it) {
  if ((it.op != Op::Eq && it.op != Op::Ne) || !it.operands[1]->is_constant()) {
    return nullptr;
  }
  const auto* select = ir::defined_by(Op::Select, it.operands[0]);
  if (select == nullptr || !select->operands[1]->is_constant() || !select->operands[2]->is_constant()) {
    return nullptr;
  }
  return s.select(select->operands[0], s.op(it.op, {select->operands[1], it.operands[1]}),
                  s.op(it.op, {select->operands[2], it.operands[1]}));
}

/// min(x, y)  =>  x, where x <= y
Operand resolve_extreme(Simplifier& s, const Statement& statement, const Primitive& it) {
  if (!is_integer(statement.result()->element())) {
    return nullptr;
  }
  if (it.op == Op::Abs && s.ranges.proves_natural(it.operands[0])) {
    return it.operands[0];
  }
  for (int low = 0; low < 2 && (it.op == Op::Min || it.op == Op::Max); ++low) {
    if (s.ranges.proves_order(it.operands[low], it.operands[1 - low])) {
      return it.operands[it.op == Op::Min ? low : 1 - low];
    }
  }
  return nullptr;
}

/// x / 8  =>  x >> 3,  x % n  =>  x where 0 <= x < n, and no rounding down where nothing is negative
Operand cheapen_division(Simplifier& s, const Statement& statement, const Primitive& it) {
  const Scalar type = statement.result()->element();
  if (!ir::is_division(it.op) || !is_integer(type)) {
    return nullptr;
  }
  const Operand dividend = it.operands[0];
  const Operand divisor = it.operands[1];
  const bool divides = it.op == Op::Div || it.op == Op::Quot;
  const bool rounds_down = it.op == Op::Div || it.op == Op::Mod;
  const bool natural = s.ranges.proves_natural(dividend);
  if (natural && s.ranges.proves_order(dividend, divisor, 1)) {
    return divides ? s.context.constant(type, 0) : dividend;
  }
  if (divisor->is_constant() && divisor->constant.integer() > 0 &&
      std::has_single_bit(divisor->constant.bits) && (natural || rounds_down)) {
    return divides ? s.op(Op::Shr, {dividend, s.context.constant(type, std::countr_zero(divisor->constant.bits))})
                   : s.both(dividend, s.context.constant(type, divisor->constant.integer() - 1));
  }
  if (rounds_down && natural && s.ranges.proves_natural(divisor)) {
    return s.op(divides ? Op::Quot : Op::Rem, it.operands);
  }
  return nullptr;
}

/// x ** 2  =>  x * x, and 2 ** n  =>  1 << n for a small n
Operand cheapen_power(Simplifier& s, const Statement& statement, const Primitive& it) {
  if (it.op != Op::Pow) {
    return nullptr;
  }
  const Scalar type = statement.result()->element();
  const Operand base = it.operands[0];
  const Operand exponent = it.operands[1];
  if (exponent->is(2) || (exponent->is(3) && is_integer(type))) {
    const Operand square = s.times(base, base);
    return exponent->is(2) ? square : s.times(square, base);
  }
  if (is_integer(type) && base->is(2)) {
    const Operand fits = s.in_range(exponent, s.context.constant(type, size_in_bits(type)));
    return s.select(fits, s.op(Op::Shl, {s.context.constant(type, 1), exponent}), s.context.constant(type, 0));
  }
  return nullptr;
}

/// Two integer conversions are one, if the first keeps the number or the second drops its effect.
Operand convert_once(Simplifier& s, const Statement& statement, const Primitive& it) {
  const auto* inner = it.op == Op::Convert ? ir::defined_by(Op::Convert, it.operands[0]) : nullptr;
  if (inner == nullptr) {
    return nullptr;
  }
  const Operand source = inner->operands[0];
  const Scalar from = source->element();
  const Scalar middle = it.operands[0]->element();
  const Scalar to = statement.result()->element();
  if (!is_integer(middle) || is_float(from)) {
    return nullptr;
  }
  const auto limit = [&](ir::Constant extreme) {
    return s.context.constant(from, extreme.integer());
  };
  const bool keeps = from == Scalar::Bool ||
                     (size_in_bytes(from) < size_in_bytes(middle) && (is_signed(middle) || is_unsigned(from))) ||
                     (size_in_bytes(from) > size_in_bytes(middle) && s.ranges.proves_natural(source) &&
                      s.ranges.proves_order(source, limit(ir::Constant::highest(middle))));
  return keeps || (is_integer(to) && size_in_bytes(to) <= size_in_bytes(middle)) ? s.convert(source, to) : nullptr;
}

/// The part of a condition that is left to check, given what is known and what has been checked.
Operand unproved(Simplifier& s, Operand condition, Operands& certificates, int depth) {
  if (s.ranges.proves(condition, true) || s.ranges.proves(condition, true, &certificates)) {
    return s.context.boolean(true);
  }
  const auto* both = depth > 0 ? ir::defined_by(Op::And, condition) : nullptr;
  if (both == nullptr) {
    return condition;
  }
  const Operands rest = {unproved(s, both->operands[0], certificates, depth - 1),
                         unproved(s, both->operands[1], certificates, depth - 1)};
  return rest == both->operands ? condition : s.op(Op::And, rest);
}

Operand remove_check(Simplifier& s, const Statement& statement, const ir::Assert& it) {
  const Operand source = s.through_alias(it.condition);
  Operands certificates = s.provenance.certificates;
  s.provenance.certificates.clear();
  const Operand rest = unproved(s, source != nullptr ? source : it.condition, certificates, 6);
  if (rest == it.condition && !rest->is(1)) {
    return nullptr;
  }
  const ir::Under under(s, certificates);
  return rest->is(1) ? s.alias(s.context.unit(), {})
                     : s.emit(ir::Assert{rest, it.message, it.backtrace}, statement.result()->type);
}

/// An alias that waits for nothing is its value, unless it keeps the shape in an outer scope.
Operand remove_alias(Simplifier& s, const Statement& statement, const ir::Alias& it) {
  const ir::Type& type = statement.result()->type;
  if (const Operand source = s.through_alias(it.value)) {
    return s.alias(source, type);
  }
  const auto is_older = [](Operand own, Operand wanted) { return own == wanted || own->id < wanted->id; };
  const Operands& shape = it.value->type.shape;
  const auto is_held = [&](Operand certificate) {
    return it.value->definition != nullptr && ir::position_of(certificate, it.value->definition->certificates) >= 0;
  };
  return std::ranges::all_of(statement.certificates, is_held) &&
                 std::equal(shape.begin(), shape.end(), type.shape.begin(), is_older)
             ? it.value
             : nullptr;
}

}  // namespace

std::vector<Rule> scalar_rules() {
  return {rule<normalise>("normalise"),
          rule<collect_terms>("collect-terms"),
          rule<decide_condition>("decide-condition"),
          rule<negate>("negate"),
          rule<resolve_select>("resolve-select"),
          rule<compare_select>("compare-select"),
          rule<resolve_extreme>("resolve-extreme"),
          rule<cheapen_division>("cheapen-division"),
          rule<cheapen_power>("cheapen-power"),
          rule<convert_once>("convert-once"),
          rule<remove_check>("remove-check"),
          rule<remove_alias>("remove-alias")};
}

}  // namespace raido::optimise
