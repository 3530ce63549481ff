#include "ir/statement.h"

#include <algorithm>

namespace raido::ir {

std::vector<BoundOutput> outputs_of(const Statement& soac) {
  const Soac& operation = *soac.as<Soac>();
  OperandSpan values = operation.body.results;
  OperandSpan results = soac.results;
  std::vector<BoundOutput> bound;
  for (const Output& output : operation.outputs) {
    bound.push_back(
        {&output, values.first(output.value_count()), results.first(output.result_count())});
    values = values.subspan(output.value_count());
    results = results.subspan(output.result_count());
  }
  return bound;
}

bool is_stream(const Soac& soac) {
  return std::any_of(soac.body.statements.begin(), soac.body.statements.end(),
                     [](const Statement* statement) { return statement->is<Prefix>(); });
}

bool is_map(const Soac& soac) {
  const auto collects = [](const Output& output) { return output.kind == OutputKind::Collect; };
  return std::all_of(soac.outputs.begin(), soac.outputs.end(), collects) && !is_stream(soac);
}

int position_of(Operand operand, OperandSpan operands) {
  const auto found = std::find(operands.begin(), operands.end(), operand);
  return found != operands.end() ? static_cast<int>(found - operands.begin()) : -1;
}

Message describe_nan(const Primitive& operation, bool shows_operands) {
  Message message;
  message << "A NaN was made by " << name_of(operation.op);
  if (!shows_operands) {
    return message << ".";
  }
  for (std::size_t position = 0; position < operation.operands.size(); ++position) {
    message << (position == 0 ? "(" : ", ") << operation.operands[position];
  }
  return message << ").";
}

std::vector<Op> componentwise_operations(const Lambda& combine) {
  const std::size_t count = combine.body.results.size();
  std::vector<Op> operations;
  for (std::size_t position = 0; position < count; ++position) {
    const auto* primitive = defined_by<Primitive>(combine.body.results[position]);
    const Operand left = combine.parameters[position];
    const Operand right = combine.parameters[count + position];
    if (primitive == nullptr ||
        !(primitive->operands == Operands{left, right} ||
          (is_commutative(primitive->op) && primitive->operands == Operands{right, left}))) {
      return {};
    }
    operations.push_back(primitive->op);
  }
  return operations;
}

}  // namespace raido::ir
