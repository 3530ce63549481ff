#include "ir/builder.h"

#include <algorithm>

namespace raido::ir {
namespace {

/// Whether `x op constant` is `x` for every `x`.
bool is_right_identity(Op op, Operand constant) {
  const Scalar type = constant->element();
  switch (op) {
    case Op::Add: return !is_float(type) && constant->is(0);  // -0.0 + 0.0 is 0.0.
    case Op::Sub:
    case Op::Or:
    case Op::Xor:
    case Op::Shl:
    case Op::Shr: return constant->is(0);
    case Op::Mul:
    case Op::Div:
    case Op::Quot:
    case Op::Pow: return constant->is(1);
    case Op::And: return constant->is(-1);
    default: return false;
  }
}

/// Whether `x op constant` is `constant` for every `x`.
bool is_absorbing(Op op, Operand constant) {
  return !is_float(constant->element()) && (((op == Op::Mul || op == Op::And) && constant->is(0)) ||
                                            (op == Op::Or && constant->is(-1)));
}

}  // namespace

Under::Under(Builder& builder, OperandSpan certificates)
    : builder_(builder), saved_(builder.provenance) {
  Operands& held = builder.provenance.certificates;
  for (const Operand certificate : certificates) {
    if (!certificate->is_constant() && position_of(certificate, held) < 0) {
      held.push_back(certificate);
    }
  }
}

Operands Builder::add(const Statement* statement) {
  open_.back().push_back(statement);
  return statement->results;
}

Body Builder::body(const std::function<Operands()>& build) {
  const Under under(*this, Provenance{.location = provenance.location});
  open_body();
  return close_body(build());
}

void Builder::open_body() {
  open_.emplace_back();
}

Body Builder::close_body(Operands results) {
  Body body{std::move(open_.back()), std::move(results)};
  open_.pop_back();
  return body;
}

Operands Builder::splice(const Body& body) {
  open_.back().insert(open_.back().end(), body.statements.begin(), body.statements.end());
  return body.results;
}

Operand Builder::fold(Op op, const Operands& operands, Scalar result) {
  if (std::all_of(operands.begin(), operands.end(), std::mem_fn(&Value::is_constant))) {
    Constant constants[3];
    std::transform(operands.begin(), operands.end(), constants, std::mem_fn(&Value::constant));
    const std::span given(constants, operands.size());
    const auto value = fold_constants(op, given, result);
    if (!value || (context.watches_nans && is_new_nan(op, given, *value))) {
      return nullptr;
    }
    return context.constant(*value);
  }
  if (op == Op::Select) {
    const bool decided = operands[0]->is_constant() || operands[1] == operands[2];
    return decided ? operands[operands[0]->is(0) ? 2 : 1] : nullptr;
  }
  if (operands.size() != 2) {
    return nullptr;
  }
  if (is_right_identity(op, operands[1])) {
    return operands[0];
  }
  if (is_absorbing(op, operands[1])) {
    return operands[1];
  }
  if (operands[0] == operands[1] && !is_float(operands[0]->element()) &&
      result_type(op, Scalar::I8) == Scalar::Bool) {
    return context.boolean(op == Op::Eq || op == Op::Le);
  }
  return nullptr;
}

Operand Builder::op(Op op, Operands operands) {
  if (is_commutative(op) && operands[0]->is_constant()) {
    std::swap(operands[0], operands[1]);
  }
  const Scalar result =
      op == Op::Select ? operands[1]->element() : result_type(op, operands[0]->element());
  if (const Operand folded = fold(op, operands, result)) {
    return alias(folded, folded->type);
  }
  return emit(Primitive{op, std::move(operands)}, {result});
}

Operand Builder::convert(Operand value, Scalar to) {
  const Operand folded = value->element() == to ? value : fold(Op::Convert, {value}, to);
  return folded != nullptr ? alias(folded, {to}) : emit(Primitive{Op::Convert, {value}}, {to});
}

Operand Builder::product(OperandSpan factors) {
  Operand result = i64(1);
  for (const Operand factor : factors) {
    result = times(result, factor);
  }
  return result;
}

Operand Builder::in_range(Operand index, Operand size) {
  const Operand above = at_most(context.constant(index->element(), 0), index);
  return both(above, less(index, size));
}

Operand Builder::alias(Operand value, const Type& type) {
  return provenance.certificates.empty() && value->type == type ? value : emit(Alias{value}, type);
}

Operand Builder::index(Operand array, Operands indices) {
  if (indices.empty()) {
    return alias(array, array->type);
  }
  Type row = array->type.row(static_cast<int>(indices.size()));
  return emit(Index{array, std::move(indices)}, std::move(row));
}

Operand Builder::slice(Operand array, std::vector<Subscript> subscripts) {
  Type type{array->element()};
  Operands starts;
  for (const Subscript& subscript : subscripts) {
    starts.push_back(subscript.start);
    if (subscript.is_range()) {
      type.shape.push_back(subscript.count);
    }
  }
  if (!type.is_array()) {
    return index(array, std::move(starts));
  }
  append(type.shape, OperandSpan(array->type.shape).subspan(subscripts.size()));
  return emit(Slice{array, std::move(subscripts)}, std::move(type));
}

std::vector<Subscript> Builder::compose(std::vector<Subscript> outer,
                                        const std::vector<Subscript>& inner) {
  auto next = inner.begin();
  for (Subscript& subscript : outer) {
    if (subscript.is_range() && next != inner.end()) {
      const Operand start = plus(subscript.start, times(next->start, subscript.stride));
      subscript = {start, next->count,
                   next->is_range() ? times(next->stride, subscript.stride) : nullptr};
      ++next;
    }
  }
  outer.insert(outer.end(), next, inner.end());
  return outer;
}

Operand Builder::update(Operand array, OperandSpan indices, Operand value) {
  std::vector<Subscript> subscripts;
  for (const Operand index : indices) {
    subscripts.push_back({index});
  }
  return emit(Update{array, std::move(subscripts), value}, array->type);
}

Operand Builder::rearrange(Operand array, std::vector<int> permutation) {
  Type type{array->element()};
  for (const int dimension : permutation) {
    type.shape.push_back(array->size(dimension));
  }
  return emit(Rearrange{array, std::move(permutation)}, std::move(type));
}

Operand Builder::copy(Operand value) {
  return value->is_array() ? emit(Copy{value}, value->type) : value;
}

Operand Builder::replicate(Operand count, Operand row) {
  return map(count, [row](Operand) { return Operands{row}; })[0];
}

Operand Builder::zeros(const Type& type) {
  if (!type.is_array()) {
    return context.constant(type.element, 0);
  }
  return map(type.shape[0], [&](Operand) { return Operands{zeros(type.row())}; })[0];
}

Operand Builder::blank(const Type& type) {
  return type.is_array() ? emit(Scratch{}, type) : zeros(type);
}

Operands Builder::soac(Soac soac) {
  Operands results;
  const Operand* value = soac.body.results.data();
  for (const Output& output : soac.outputs) {
    Operand size = soac.width;
    if (output.result_count() > output.count) {
      size = results.emplace_back(context.variable({Scalar::I64}, Name("count")));
    }
    value += output.value_count() - output.count;
    for (int position = 0; position < output.count; ++position, ++value) {
      Type type = (*value)->type;
      switch (output.kind) {
        case OutputKind::Collect:
        case OutputKind::Filter: type = type.array_of(size); break;
        case OutputKind::Concatenate: type.shape[0] = size; break;
        case OutputKind::Reduce:
          type = output.combiner.neutral[position]->type;
          type = output.is_boxed ? type.array_of(i64(1)) : type;
          break;
        case OutputKind::Accumulate: type = output.initial[position]->type; break;
      }
      results.push_back(context.variable(std::move(type)));
    }
  }
  return bind(std::move(soac), std::move(results));
}

Operands Builder::map(Operand width, const std::function<Operands(Operand)>& row) {
  Soac map{width, context.variable({Scalar::I64}, Name("i"))};
  map.body = body([&] { return row(map.index); });
  map.outputs.resize(map.body.results.size());
  return soac(std::move(map));
}

Operands Builder::branch(Operand condition, const std::function<Operands()>& if_true,
                         const std::function<Operands()>& if_false) {
  If branch{condition, body(if_true), body(if_false)};
  Operands results;
  for (const Operand result : branch.then_body.results) {
    results.push_back(context.variable_like(result));
  }
  return bind(std::move(branch), std::move(results));
}

Operands Builder::loop(Operand bound, const Operands& initial,
                       const std::function<Operands(Operand, const Operands&)>& step) {
  Loop loop{{}, initial, context.variable(bound->type, Name("i")), bound};
  for (const Operand value : initial) {
    loop.parameters.push_back(context.variable_like(value));
  }
  loop.body = body([&] { return step(loop.index, loop.parameters); });
  Operands results = context.variables_like(loop.parameters);
  return bind(std::move(loop), std::move(results));
}

Lambda Builder::binary_lambda(Op op, Scalar type) {
  const Operands parameters = {context.variable({type}), context.variable({type})};
  return {parameters, body([&] { return Operands{this->op(op, parameters)}; })};
}

Operands Builder::call(const Function& function, Operands arguments) {
  const Operands formal = joined(function.parameters, function.results);
  Operands actual = arguments;
  for (const Operand result : function.results) {
    Type type = result->type;
    for (Operand& size : type.shape) {
      const int position = position_of(size, formal);
      size = position >= 0 ? actual[position] : size;
    }
    actual.push_back(context.variable(std::move(type)));
  }
  Operands results = to_vector(OperandSpan(actual).subspan(arguments.size()));
  return bind(Call{function.name, std::move(arguments)}, std::move(results));
}

}  // namespace raido::ir
