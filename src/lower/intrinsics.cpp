// Dispatches intrinsics, and implements the built-in operators and scalar functions. Most become
// one IR operation, after a check if they can fail:
//
//     x / y   on integers      =>      let c = assert (y != 0)
//                                      let z = div x y, under c

#include "lower/intrinsics.h"

#include <numbers>

namespace raido::lower {
namespace {

using ir::Op;

Scalar signed_of(Scalar type) {
  return static_cast<Scalar>(static_cast<int>(unsigned_of(type)) - static_cast<int>(Scalar::U8));
}

Operand convert(const Invocation& call, Operand value) {
  const Scalar target = call.evaluator.types.structure_of(call.result_type()).leaf->element();
  if (call.name() == "reinterpret") {
    return is_float(target) == is_float(value->element())
               ? call.builder.convert(value, target)
               : call.builder.emit(ir::Primitive{Op::Reinterpret, {value}}, {target});
  }
  // An unsigned number is made from a narrower one by zero extension, whatever that one's sign.
  if (is_unsigned(target) && is_signed(value->element()) &&
      size_in_bytes(value->element()) < size_in_bytes(target)) {
    value = call.builder.convert(value, unsigned_of(value->element()));
  }
  return call.builder.convert(value, target);
}

/// Emits an intrinsic that takes several IR operations: `ashr`, `lshr`, `rsqrt`, or a function such
/// as `sinpi` or `acospi`. Gives null for any other.
Operand derived(const Invocation& call, Operands operands) {
  ir::Builder& builder = call.builder;
  const std::string_view name = call.name();
  const Scalar type = operands[0]->element();
  if (name == "ashr" || name == "lshr") {
    for (Operand& operand : operands) {
      operand = builder.convert(operand, name == "ashr" ? signed_of(type) : unsigned_of(type));
    }
    return builder.convert(builder.op(Op::Shr, operands), type);
  }
  if (name == "rsqrt") {
    return builder.op(Op::Div, {builder.context.constant(type, 1), builder.op(Op::Sqrt, operands)});
  }
  if (!name.ends_with("pi")) {
    return nullptr;
  }
  const Op op = ir::op_named(name.substr(0, name.size() - 2)).value();
  const Operand pi = builder.context.constant(ir::Constant::of_float(type, std::numbers::pi));
  if (name.starts_with('a')) {
    return builder.op(Op::Div, {builder.op(op, operands), pi});
  }
  // Subtract the nearest even number first. That is exact, whereas multiplying a large argument by
  // pi would round away its fraction.
  const Operand two = builder.context.constant(type, 2);
  const Operand turns = builder.op(Op::Round, {builder.op(Op::Div, {operands[0], two})});
  return builder.op(op, {builder.times(builder.minus(operands[0], builder.times(turns, two)), pi)});
}

/// Checks for an integer division by zero or a negative integer exponent, and gives the
/// certificate.
Operand check_domain(const Invocation& call, Op op, const Operands& operands) {
  ir::Builder& builder = call.builder;
  const Scalar type = operands[0]->element();
  const Operand zero = builder.context.constant(type, 0);
  if (ir::is_division(op) && is_integer(type)) {
    return call.evaluator.require(builder.op(Op::Ne, {operands[1], zero}),
                                  ir::Message() << "division by zero");
  }
  if (op == Op::Pow && is_signed(type)) {
    return call.evaluator.require(builder.at_most(zero, operands[1]),
                                  ir::Message() << "negative exponent " << operands[1]);
  }
  return builder.context.unit();
}

Value apply_scalar(const Invocation& call) {
  static const std::map<std::string_view, std::string_view> operators = {
      {"+", "add"},  {"-", "sub"},  {"*", "mul"},  {"/", "div"}, {"%", "mod"}, {"//", "quot"},
      {"%%", "rem"}, {"**", "pow"}, {"&", "and"},  {"|", "or"},  {"^", "xor"}, {"&&", "and"},
      {"||", "or"},  {"<<", "shl"}, {">>", "shr"}, {"<", "lt"},  {"<=", "le"}, {">", "gt"},
      {">=", "ge"},  {"==", "eq"},  {"!=", "neq"}, {"!", "not"}};
  const auto spelled = operators.find(call.name());
  std::string_view name = spelled != operators.end() ? spelled->second : call.name();
  if (name == "eq" || name == "neq") {
    const Operand same = call.evaluator.equal(call[0], call[1]);
    return name == "eq" ? same : call.builder.op(Op::Not, {same});
  }
  Operands operands = Value::record(call.closure.arguments).leaves();
  if (name == "convert" || name == "reinterpret") {
    return convert(call, operands[0]);
  }
  if (const Operand result = derived(call, operands)) {
    return result;
  }
  // On floats, `%` takes the sign of the dividend. Futhark's compiled code does that too, though
  // its interpreter does not.
  if (name == "mod" && is_float(operands[0]->element())) {
    name = "rem";
  }
  if (name == "gt" || name == "ge") {
    name = name == "gt" ? "lt" : "le";
    std::swap(operands[0], operands[1]);
  }
  const std::optional<Op> op = ir::op_named(name);
  if (!op || std::ssize(operands) != ir::arity(*op) || operands[0]->is_array() ||
      !ir::accepts(*op, operands[0]->element())) {
    throw CompileError(
        {"unsupported-intrinsic", call.builder.provenance.location,
         "the intrinsic `" + std::string(call.name()) + "` does not take this type"});
  }
  const ir::Under under(call.builder, Operands{check_domain(call, *op, operands)});
  return call.builder.op(*op, std::move(operands));
}

}  // namespace

ScopedType Invocation::result_type() const {
  const check::Type* type = closure.use.node->type;
  while (const auto* function = type->try_as<check::FunctionType>()) {
    type = function->result;
  }
  return {type, closure.use.frame};
}

Value apply_intrinsic(Evaluator& evaluator, const Closure& closure) {
  const Invocation call{evaluator, evaluator.builder(), closure};
  for (const auto find : {find_array_intrinsic, find_combinator}) {
    if (const Intrinsic intrinsic = find(call.name())) {
      return intrinsic(call);
    }
  }
  return apply_scalar(call);
}

}  // namespace raido::lower
