// The simplifier's rules for scalar operations, assertions and aliases.

#include <algorithm>
#include <bit>
#include <cmath>

#include "optimise/simplifier.h"

namespace raido::optimise {
namespace {

using ir::Op;
using ir::Primitive;

/// Emits `op` on new operands, with the type of the statement's result.
Operand reemit(Simplifier& simplifier, const Statement& statement, Op op, Operands operands) {
  const Scalar type = statement.result()->element();
  if (op == Op::Convert) {
    return simplifier.convert(operands[0], type);
  }
  return op == Op::Reinterpret ? simplifier.emit(Primitive{op, operands}, {type})
                               : simplifier.op(op, std::move(operands));
}

/// 2 + 3  =>  5,  2 + x  =>  x + 2,  (alias x) + y  =>  alias (x + y)
/// An operation that cannot trap does not need its certificates, so they move to an alias of its
/// result. Other rules can then match the bare operation.
Operand normalise(Simplifier& simplifier, const Statement& statement, const Primitive& operation) {
  Operands operands = operation.operands;
  for (Operand& operand : operands) {
    const Operand source = simplifier.through_alias(operand);
    operand = source != nullptr ? source : operand;
  }
  if (ir::is_commutative(operation.op) && operands[0]->is_constant() &&
      !operands[1]->is_constant()) {
    std::swap(operands[0], operands[1]);
  }
  if (const Operand folded =
          simplifier.fold(operation.op, operands, statement.result()->element())) {
    return folded;
  }
  const bool may_trap = ir::is_division(operation.op) && is_integer(operands[0]->element()) &&
                        (!operands[1]->is_constant() || operands[1]->is(0));
  if (operands == operation.operands && (may_trap || statement.certificates.empty())) {
    return nullptr;
  }
  const ir::Under under(simplifier, may_trap ? simplifier.provenance
                                             : ir::Provenance{.location = statement.location});
  return reemit(simplifier, statement, operation.op, std::move(operands));
}

/// (x + y + 3) - x  =>  y + 3, where integer terms cancel down to one variable or none
Operand collect_terms(Simplifier& simplifier, const Statement& statement,
                      const Primitive& operation) {
  const Scalar type = statement.result()->element();
  if ((operation.op != Op::Add && operation.op != Op::Sub) || !is_integer(type)) {
    return nullptr;
  }
  const Linear form = Linear::of(statement.result());
  const Operand constant =
      simplifier.context.constant(type, static_cast<std::int64_t>(form.constant));
  if (form.terms.empty()) {
    return constant;
  }
  const Operand atom = form.terms[0].atom;
  if (form.terms.size() > 1 || form.terms[0].coefficient != 1 || atom == statement.result() ||
      (operation.op == Op::Add && operation.operands == Operands{atom, constant})) {
    return nullptr;
  }
  return simplifier.plus(atom, constant);
}

/// i < n  =>  true, inside a loop of i below n;  p && q  =>  q, where p is known to hold
Operand decide_condition(Simplifier& simplifier, const Statement& statement,
                         const Primitive& operation) {
  if (statement.result()->element() != Scalar::Bool) {
    return nullptr;
  }
  if (operation.op == Op::And || operation.op == Op::Or) {
    for (int side = 0; side < 2; ++side) {
      if (operation.operands[0] == operation.operands[1] ||
          simplifier.ranges.proves(operation.operands[side], operation.op == Op::And)) {
        return operation.operands[1 - side];
      }
    }
  }
  const std::optional<bool> truth = simplifier.ranges.decide(operation);
  return truth ? simplifier.context.boolean(*truth) : nullptr;
}

/// !!x  =>  x,  !(x == y)  =>  x != y,  !(x < y)  =>  y <= x, except on floats, which may be NaN
Operand negate(Simplifier& simplifier, const Statement& /*statement*/, const Primitive& operation) {
  const auto* inner =
      operation.op == Op::Not ? ir::defined_by<Primitive>(operation.operands[0]) : nullptr;
  if (inner == nullptr) {
    return nullptr;
  }
  const Operands& operands = inner->operands;
  if (inner->op == Op::Eq || inner->op == Op::Ne) {
    return simplifier.op(inner->op == Op::Eq ? Op::Ne : Op::Eq, operands);
  }
  if ((inner->op == Op::Lt || inner->op == Op::Le) && !is_float(operands[0]->element())) {
    return simplifier.op(inner->op == Op::Lt ? Op::Le : Op::Lt, {operands[1], operands[0]});
  }
  return inner->op == Op::Not ? operands[0] : nullptr;
}

/// select(c, x, false)  =>  c & x,  select(c, x, y)  =>  x, where c is known to hold
Operand resolve_select(Simplifier& simplifier, const Statement& statement,
                       const Primitive& operation) {
  if (operation.op != Op::Select) {
    return nullptr;
  }
  const Operand condition = operation.operands[0];
  for (const bool truth : {true, false}) {
    if (simplifier.ranges.proves(condition, truth)) {
      return operation.operands[truth ? 1 : 2];
    }
    const Operand constant = operation.operands[truth ? 1 : 2];
    if (statement.result()->element() == Scalar::Bool && constant->is_constant()) {
      const Operand chosen =
          truth == constant->is(1) ? condition : simplifier.op(Op::Not, {condition});
      return simplifier.op(constant->is(1) ? Op::Or : Op::And,
                           {chosen, operation.operands[truth ? 2 : 1]});
    }
  }
  return nullptr;
}

/// select(c, 1, 2) == 1  =>  c
/// This arises when a `match` tests the tag of a sum whose constructor a branch chose.
Operand compare_select(Simplifier& simplifier, const Statement& /*statement*/,
                       const Primitive& operation) {
  if ((operation.op != Op::Eq && operation.op != Op::Ne) || !operation.operands[1]->is_constant()) {
    return nullptr;
  }
  const auto* select = ir::defined_by(Op::Select, operation.operands[0]);
  if (select == nullptr || !select->operands[1]->is_constant() ||
      !select->operands[2]->is_constant()) {
    return nullptr;
  }
  return simplifier.select(
      select->operands[0],
      simplifier.op(operation.op, {select->operands[1], operation.operands[1]}),
      simplifier.op(operation.op, {select->operands[2], operation.operands[1]}));
}

/// min(x, y)  =>  x, where x <= y;  abs x  =>  x, where 0 <= x
Operand resolve_extreme(Simplifier& simplifier, const Statement& statement,
                        const Primitive& operation) {
  if (!is_integer(statement.result()->element())) {
    return nullptr;
  }
  if (operation.op == Op::Abs && simplifier.ranges.proves_natural(operation.operands[0])) {
    return operation.operands[0];
  }
  for (int low = 0; low < 2 && (operation.op == Op::Min || operation.op == Op::Max); ++low) {
    if (simplifier.ranges.proves_order(operation.operands[low], operation.operands[1 - low])) {
      return operation.operands[operation.op == Op::Min ? low : 1 - low];
    }
  }
  return nullptr;
}

/// x / 8  =>  x >> 3,  x % n  =>  x, where 0 <= x < n
/// Where neither operand is negative, division that rounds down becomes the cheaper kind that
/// truncates.
Operand cheapen_division(Simplifier& simplifier, const Statement& statement,
                         const Primitive& operation) {
  const Scalar type = statement.result()->element();
  if (!ir::is_division(operation.op) || !is_integer(type)) {
    return nullptr;
  }
  const Operand dividend = operation.operands[0];
  const Operand divisor = operation.operands[1];
  const bool divides = operation.op == Op::Div || operation.op == Op::Quot;
  const bool rounds_down = operation.op == Op::Div || operation.op == Op::Mod;
  const bool natural = simplifier.ranges.proves_natural(dividend);
  if (natural && simplifier.ranges.proves_order(dividend, divisor, 1)) {
    return divides ? simplifier.context.constant(type, 0) : dividend;
  }
  if (divisor->is_constant() && divisor->constant.integer() > 0 &&
      std::has_single_bit(divisor->constant.bits) && (natural || rounds_down)) {
    return divides ? simplifier.op(Op::Shr,
                                   {dividend, simplifier.context.constant(
                                                  type, std::countr_zero(divisor->constant.bits))})
                   : simplifier.both(dividend, simplifier.context.constant(
                                                   type, divisor->constant.integer() - 1));
  }
  if (rounds_down && natural && simplifier.ranges.proves_natural(divisor)) {
    return simplifier.op(divides ? Op::Quot : Op::Rem, operation.operands);
  }
  return nullptr;
}

/// x ** 2  =>  x * x, and likewise up to 4;  2 ** n  =>  1 << n, or 0 if that shifts too far
Operand cheapen_power(Simplifier& simplifier, const Statement& statement,
                      const Primitive& operation) {
  if (operation.op != Op::Pow) {
    return nullptr;
  }
  const Scalar type = statement.result()->element();
  const Operand base = operation.operands[0];
  const Operand exponent = operation.operands[1];
  if (exponent->is(2) || exponent->is(3) || exponent->is(4)) {
    const Operand square = simplifier.times(base, base);
    return exponent->is(2) ? square : simplifier.times(square, exponent->is(3) ? base : square);
  }
  if (is_integer(type) && base->is(2)) {
    const Operand fits =
        simplifier.in_range(exponent, simplifier.context.constant(type, size_in_bits(type)));
    return simplifier.select(
        fits, simplifier.op(Op::Shl, {simplifier.context.constant(type, 1), exponent}),
        simplifier.context.constant(type, 0));
  }
  return nullptr;
}

/// The least number whose square root, as the type rounds it, is at least `root`.
template <class Float>
Float least_square(Float root) {
  constexpr Float upwards = std::numeric_limits<Float>::infinity();
  Float square = root * root;
  while (std::sqrt(square) >= root) {
    square = std::nextafter(square, Float{0});
  }
  while (std::sqrt(square) < root) {
    square = std::nextafter(square, upwards);
  }
  return square;
}

/// sqrt x < 2  =>  0 <= x && x < 4,  2 <= sqrt x  =>  4 <= x
/// Square roots are rounded correctly, so there is a bound that gives exactly the same answers.
Operand compare_root(Simplifier& simplifier, const Statement& /*statement*/,
                     const Primitive& operation) {
  if ((operation.op != Op::Lt && operation.op != Op::Le) || simplifier.context.watches_nans) {
    return nullptr;
  }
  const bool is_below = operation.operands[1]->is_constant();
  const auto* root = ir::defined_by(Op::Sqrt, operation.operands[is_below ? 0 : 1]);
  const Operand limit = operation.operands[is_below ? 1 : 0];
  const Scalar type = limit->element();
  // The limit's square must be far from overflow and underflow.
  if (root == nullptr || type == Scalar::F16 || !limit->is_constant() ||
      !(limit->constant.number() > 1e-15 && limit->constant.number() < 1e15)) {
    return nullptr;
  }
  // `r <= c` is `r < next c`, and `c < r` is `next c <= r`.
  const bool takes_next = is_below == (operation.op == Op::Le);
  const auto bound_for = [&](auto number) -> double {
    return least_square(takes_next ? std::nextafter(number, 2 * number) : number);
  };
  const double number = limit->constant.number();
  const double least =
      type == Scalar::F32 ? bound_for(static_cast<float>(number)) : bound_for(number);
  const Operand bound = simplifier.context.constant(ir::Constant::of_float(type, least));
  const Operand square = root->operands[0];
  if (!is_below) {
    return simplifier.at_most(bound, square);
  }
  const Operand zero = simplifier.context.constant(ir::Constant::of_float(type, 0));
  return simplifier.both(simplifier.at_most(zero, square), simplifier.less(square, bound));
}

/// i64.i32 (i32.i8 x)  =>  i64.i8 x
/// Applies if the first conversion keeps the value, or the second drops any bits that it changed.
Operand convert_once(Simplifier& simplifier, const Statement& statement,
                     const Primitive& operation) {
  const auto* inner =
      operation.op == Op::Convert ? ir::defined_by(Op::Convert, operation.operands[0]) : nullptr;
  if (inner == nullptr) {
    return nullptr;
  }
  const Operand source = inner->operands[0];
  const Scalar from = source->element();
  const Scalar middle = operation.operands[0]->element();
  const Scalar to = statement.result()->element();
  if (!is_integer(middle) || is_float(from)) {
    return nullptr;
  }
  const auto limit = [&](ir::Constant extreme) {
    return simplifier.context.constant(from, extreme.integer());
  };
  const bool keeps =
      from == Scalar::Bool ||
      (size_in_bytes(from) < size_in_bytes(middle) && (is_signed(middle) || is_unsigned(from))) ||
      (size_in_bytes(from) > size_in_bytes(middle) && simplifier.ranges.proves_natural(source) &&
       simplifier.ranges.proves_order(source, limit(ir::Constant::highest(middle))));
  return keeps || (is_integer(to) && size_in_bytes(to) <= size_in_bytes(middle))
             ? simplifier.convert(source, to)
             : nullptr;
}

/// The part of a conjunction that cannot be proved, or `true` if all of it can. Adds to
/// `certificates` those of the earlier checks that the proofs used.
Operand unproved(Simplifier& simplifier, Operand condition, Operands& certificates, int depth) {
  if (simplifier.ranges.proves(condition, true) ||
      simplifier.ranges.proves(condition, true, &certificates)) {
    return simplifier.context.boolean(true);
  }
  const auto* both = depth > 0 ? ir::defined_by(Op::And, condition) : nullptr;
  if (both == nullptr) {
    return condition;
  }
  const Operands rest = {unproved(simplifier, both->operands[0], certificates, depth - 1),
                         unproved(simplifier, both->operands[1], certificates, depth - 1)};
  return rest == both->operands ? condition : simplifier.op(Op::And, rest);
}

/// assert (0 <= i && i < n)  =>  assert (i < n), where 0 <= i is known
/// A check that is proved entirely becomes an alias of `()` under the certificates that the proof
/// used, so that those checks stay.
Operand remove_check(Simplifier& simplifier, const Statement& statement,
                     const ir::Assert& operation) {
  const Operand source = simplifier.through_alias(operation.condition);
  Operands certificates = simplifier.provenance.certificates;
  simplifier.provenance.certificates.clear();
  const Operand rest =
      unproved(simplifier, source != nullptr ? source : operation.condition, certificates, 6);
  if (rest == operation.condition && !rest->is(1)) {
    return nullptr;
  }
  const ir::Under under(simplifier, certificates);
  return rest->is(1) ? simplifier.alias(simplifier.context.unit(), {})
                     : simplifier.emit(ir::Assert{rest, operation.message, operation.backtrace},
                                       statement.result()->type);
}

/// alias x  =>  x,  alias (alias x)  =>  alias x
/// An alias stays if it adds a certificate, or if it gives the array a size that was bound earlier
/// than the array's own, since an enclosing statement's type may need that size.
Operand remove_alias(Simplifier& simplifier, const Statement& statement,
                     const ir::Alias& operation) {
  const ir::Type& type = statement.result()->type;
  if (const Operand source = simplifier.through_alias(operation.value)) {
    return simplifier.alias(source, type);
  }
  const auto is_older = [](Operand own, Operand wanted) {
    return own == wanted || own->id < wanted->id;
  };
  const Operands& shape = operation.value->type.shape;
  const auto is_held = [&](Operand certificate) {
    return operation.value->definition != nullptr &&
           ir::position_of(certificate, operation.value->definition->certificates) >= 0;
  };
  return std::ranges::all_of(statement.certificates, is_held) &&
                 std::equal(shape.begin(), shape.end(), type.shape.begin(), is_older)
             ? operation.value
             : nullptr;
}

}  // namespace

std::vector<Rule> scalar_rules() {
  std::vector<Rule> rules = {rule<normalise>("normalise"),
                             rule<collect_terms>("collect-terms"),
                             rule<decide_condition>("decide-condition"),
                             rule<negate>("negate"),
                             rule<resolve_select>("resolve-select"),
                             rule<compare_select>("compare-select"),
                             rule<resolve_extreme>("resolve-extreme"),
                             rule<cheapen_division>("cheapen-division"),
                             rule<cheapen_power>("cheapen-power"),
                             rule<compare_root>("compare-root"),
                             rule<convert_once>("convert-once"),
                             rule<remove_check>("remove-check"),
                             rule<remove_alias>("remove-alias")};
  for (Rule& each : rules) {
    each.book = RuleBook::Planned;
  }
  return rules;
}

}  // namespace raido::optimise
