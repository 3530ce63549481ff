// Emits run-time checks. A check is an `Assert`, whose certificate is listed by the statements that
// rely on it:
//
//     xs :> [m]t      =>      let c = assert (n == m)
//                             let ys: [m]t = xs, under c

#include "lower/evaluator.h"

namespace raido::lower {

Operand Evaluator::require(Operand condition, ir::Message message) {
  if (unsafe_ || condition->is(1)) {
    return context.unit();
  }
  std::vector<Span> backtrace = {builder().provenance.location};
  backtrace.insert(backtrace.end(), call_sites_.rbegin(), call_sites_.rend());
  return builder().emit(ir::Assert{condition, std::move(message), std::move(backtrace)}, {});
}

Operand Evaluator::coerce(Operand leaf, const Operands& shape, std::string_view subject,
                          Operands* certificates) {
  ir::Type type = leaf->type;
  Operand same = context.boolean(true);
  for (std::size_t dimension = 0; dimension < shape.size(); ++dimension) {
    if (shape[dimension] != nullptr && shape[dimension] != type.shape[dimension]) {
      same = builder().both(same, builder().equal(type.shape[dimension], shape[dimension]));
      type.shape[dimension] = shape[dimension];
    }
  }
  if (type == leaf->type) {
    return leaf;
  }
  ir::Message message;
  const auto describe = [&](const ir::Type& each) {
    for (const Operand size : each.shape) {
      message << "[" << size << "]";
    }
    message << (each.element == Scalar::Unit ? "()" : name_of(each.element));
  };
  message << subject << ": shape ";
  describe(leaf->type);
  message << " cannot match shape ";
  describe(type);
  const Operands certificate = {require(same, message << ".")};
  if (certificates != nullptr) {
    ir::append(*certificates, certificate);
  }
  const ir::Under under(builder(), certificate);
  return builder().alias(leaf, type);
}

Value Evaluator::coerce(const Value& value, const Value& model, std::string_view subject,
                        Operands* certificates) {
  const Operands shapes = model.leaves();
  std::size_t next = 0;
  return value.map([&](Operand leaf) {
    return coerce(leaf, shapes[next++]->type.shape, subject, certificates);
  });
}

Value Evaluator::certify(Value value, Operands certificates) {
  // A long list is first joined into one certificate, or every leaf would repeat it.
  constexpr std::size_t most_listed = 12;
  if (certificates.size() > most_listed) {
    const ir::Under all(builder(), certificates);
    certificates = {builder().emit(ir::Alias{context.unit()}, {})};
  }
  const ir::Under under(builder(), certificates);
  if (value.kind == Value::Kind::Function) {
    Closure guarded = *value.closure;
    ir::append(guarded.certificates, certificates);
    value.closure = make_closure(std::move(guarded));
  }
  value.leaf = value.leaf != nullptr ? builder().alias(value.leaf, value.leaf->type) : nullptr;
  for (Value& part : value.parts.edit()) {
    part = certify(std::move(part), certificates);
  }
  return value;
}

}  // namespace raido::lower
