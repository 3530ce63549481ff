#include "loops/lower/folds.h"

#include <algorithm>

#include "loops/lower/memory.h"
#include "loops/lower/operations.h"

namespace raido::loops {

void combine_into(Lowering& lowering, const ir::Lambda& combine, const Values& targets,
                  const Values& left, const Values& right) {
  for (std::size_t position = 0; position < left.size(); ++position) {
    const auto bind = [&](std::size_t number, const Value& value) {
      const Operand parameter = combine.parameters[number];
      lowering.bind(parameter,
                    value.is_array() ? value : read(lowering, value, parameter->hint.text()));
    };
    bind(position, left[position]);
    bind(left.size() + position, right[position]);
  }
  BodyOptions options;
  const bool is_in_place = schedule::is_elementwise(combine);
  if (is_in_place) {
    options.destinations.assign(targets.begin(), targets.end());
  }
  // A result may be another's left operand, which an earlier result would overwrite, or its own in
  // another order, which would be overwritten as it is read.
  const bool has_several = std::ranges::count_if(targets, &Value::is_array) > 1;
  const auto may_overlap = [&](const Value& result, const Value& target) {
    return !is_in_place && result.is_array() &&
           (has_several || (result.buffer == target.buffer && result.strides != target.strides));
  };
  const auto finish = [&](Values results) {
    for (std::size_t position = 0; position < results.size(); ++position) {
      if (may_overlap(results[position], targets[position])) {
        results[position] = duplicate(lowering, results[position]);
      }
    }
    for (std::size_t position = 0; position < results.size(); ++position) {
      write(lowering, targets[position], results[position]);
    }
  };
  lowering.site->temporarily([&] { lowering.lower_body(combine.body, options, finish); });
}

Values neutral_state(Lowering& lowering, const ir::Combiner& combiner, OperandSpan models) {
  Values state;
  for (const Operand neutral : combiner.neutral) {
    state.push_back(
        new_state(lowering, lowering.value(neutral), models[state.size()]->hint.text()));
  }
  return state;
}

void update_elements(Lowering& lowering, const ElementUpdate& update) {
  if (!update.operation.overwrites()) {
    fold_into(lowering, update.operation.combine, update.places, update.values);
    return;
  }
  for (std::size_t position = 0; position < update.places.size(); ++position) {
    write(lowering, update.places[position], update.values[position]);
  }
}

std::optional<Op> single_operation(const ir::Lambda& combine) {
  const std::vector<Op> operations = ir::componentwise_operations(combine);
  return operations.size() == 1 ? std::optional(operations[0]) : std::nullopt;
}

void lower_operation(Lowering& lowering, const ir::Statement& statement,
                     const ir::Accumulate& operation) {
  const Values arrays = lowering.values(operation.arrays);
  const Expressions indices = lowering.scalars(operation.indices);
  ElementUpdate update{operation, true, {}, lowering.values(operation.values)};
  for (const Value& array : arrays) {
    update.places.push_back(array.row(indices));
  }
  for (std::size_t dimension = 0; dimension < indices.size() && !operation.in_range; ++dimension) {
    update.in_range =
        both(update.in_range, in_range(indices[dimension], arrays[0].shape[dimension]));
  }
  lowering.site->accumulate(update);
  lowering.bind(statement.results, arrays);
}

void lower_operation(Lowering& lowering, const ir::Statement& statement,
                     const ir::Prefix& operation) {
  const Values carry = lowering.carries.at(&statement);
  fold_into(lowering, operation.combiner.lambda, carry, lowering.values(operation.values));
  for (std::size_t position = 0; position < carry.size(); ++position) {
    const Operand result = statement.results[position];
    lowering.bind(result, result->is_array()
                              ? duplicate(lowering, carry[position])
                              : read(lowering, carry[position], result->hint.text()));
  }
}

}  // namespace raido::loops
