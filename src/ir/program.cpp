#include "ir/program.h"

namespace raido::ir {

std::map<Name, const Function*> Program::function_table() const {
  std::map<Name, const Function*> table;
  for (const Function& function : functions) {
    table[function.name] = &function;
  }
  return table;
}

Operand Context::constant(Constant value) {
  Operand& interned = constants_[{value.type, value.bits}];
  if (interned == nullptr) {
    interned = arena_.make<Value>(0U, Name(), Type{value.type}, value);
  }
  return interned;
}

Operand Context::variable(Type type, Name hint) {
  return arena_.make<Value>(++last_id_, hint, std::move(type));
}

Operand Context::successor(Operand original, Type type) {
  return arena_.make<Value>(keeps_ids ? original->id : ++last_id_, original->hint, std::move(type));
}

Operands Context::variables_like(OperandSpan models) {
  Operands variables;
  for (const Operand model : models) {
    Type type = model->type;
    for (Operand& size : type.shape) {
      const int earlier = position_of(size, models.first(variables.size()));
      size = earlier >= 0 && !size->is_constant() ? variables[earlier] : size;
    }
    variables.push_back(variable(std::move(type), model->hint));
  }
  return variables;
}

// The context makes every value, so it alone may write to one.
void Context::suggest_name(Operand variable, Name hint) {
  if (!variable->is_constant() && variable->hint.empty()) {
    const_cast<Value*>(variable)->hint = hint;
  }
}

const Statement* Context::adopt(const Statement* statement) {
  for (const Operand result : statement->results) {
    const_cast<Value*>(result)->definition = statement;
  }
  return statement;
}

Operands declare_entry_results(Context& context, OperandSpan leaves, Function& function) {
  Operands sizes;
  Operands arrays;
  for (const Operand leaf : leaves) {
    Type type = leaf->type;
    for (Operand& size : type.shape) {
      sizes.push_back(size);
      size = function.results.emplace_back(context.variable({Scalar::I64}));
    }
    arrays.push_back(context.variable(std::move(type)));
  }
  append(function.results, arrays);
  return joined(sizes, leaves);
}

}  // namespace raido::ir
