// Finds the sizes that an entry point's sums should have, and refits their inactive payloads.
// sum_arguments.h has an example.

#include "lower/sum_arguments.h"

namespace raido::lower {
namespace {

/// Calls `visit` on each part of a value that is not a record or a sum, and says if a sum holds it.
void for_each_component(Evaluator& evaluator, ScopedType type, const Value& value, bool in_sum,
                        const std::function<void(ScopedType, const Value&, bool)>& visit) {
  type = evaluator.types.resolve(type);
  if (const auto* record = type.node->try_as<check::RecordType>()) {
    for (std::size_t field = 0; field < record->fields.size(); ++field) {
      for_each_component(evaluator, {record->fields[field].type, type.frame}, value.parts[field],
                         in_sum, visit);
    }
  } else if (const auto* sum = type.node->try_as<check::SumType>()) {
    for (std::size_t variant = 0; variant < sum->variants.size(); ++variant) {
      const std::vector<check::Type*>& payload = sum->variants[variant].payload;
      for (std::size_t part = 0; part < payload.size(); ++part) {
        for_each_component(evaluator, {payload[part], type.frame}, value.parts[variant].parts[part],
                           true, visit);
      }
    }
  } else {
    visit(type, value, in_sum);
  }
}

/// The array, or zeros if it is not active and does not have the model's shape.
Operand fit_payload(Evaluator& evaluator, Operand leaf, Operand model, Operand is_active) {
  ir::Builder& builder = evaluator.builder();
  Operand fits = evaluator.context.boolean(true);
  for (int dimension = 0; dimension < leaf->rank(); ++dimension) {
    if (const Operand size = model->size(dimension); size && size != leaf->size(dimension)) {
      fits = builder.both(fits, builder.equal(size, leaf->size(dimension)));
    }
  }
  const Operand is_kept = builder.either(is_active, fits);
  return is_kept->is(1) ? leaf
                        : evaluator
                              .branch(
                                  is_kept, [&] { return Value(leaf); },
                                  [&] { return evaluator.types.blank(model); })
                              .leaf;
}

}  // namespace

void bind_sizes_of_sums(Evaluator& evaluator, const check::EntryPoint& entry,
                        const std::vector<Value>& arguments) {
  for (check::Symbol* size : entry.function->scheme.parameters) {
    Operands found;
    bool is_in_sum = false;
    for (std::size_t position = 0; position < arguments.size(); ++position) {
      for_each_component(evaluator, {entry.parameters[position].type, evaluator.frame},
                         arguments[position], false,
                         [&](ScopedType type, const Value& part, bool in_sum) {
                           Frame read;
                           evaluator.types.match(type, part, {size}, read);
                           if (const Binding* binding = read.find(size)) {
                             found.push_back(binding->value.leaf);
                             is_in_sum |= in_sum;
                           }
                         });
    }
    if (is_in_sum) {
      Operand greatest = found.front();
      for (const Operand other : ir::OperandSpan(found).subspan(1)) {
        greatest = evaluator.builder().op(ir::Op::Max, {greatest, other});
      }
      evaluator.frame->bind(size, greatest);
    }
  }
}

Value fit_payloads(Evaluator& evaluator, Value value, const Value& model, Operand is_active) {
  ir::Builder& builder = evaluator.builder();
  if (value.kind == Value::Kind::Leaf) {
    return is_active->is(1) ? value : fit_payload(evaluator, value.leaf, model.leaf, is_active);
  }
  const bool is_one_sum = value.kind == Value::Kind::Sum && !value.leaf->is_array();
  for (std::int64_t part = 0; part < std::ssize(value.parts); ++part) {
    const Operand is_part_active =
        is_one_sum
            ? builder.both(is_active, builder.equal(value.leaf, evaluator.context.constant(
                                                                    value.leaf->element(), part)))
            : is_active;
    value.parts.edit()[part] =
        fit_payloads(evaluator, value.parts[part], model.parts[part], is_part_active);
  }
  if (value.kind == Value::Kind::Sum && !is_one_sum) {
    value.leaf = fit_payloads(evaluator, value.leaf, model.leaf, is_active).leaf;
  }
  return value;
}

}  // namespace raido::lower
