#include "schedule/flow.h"

#include <algorithm>

#include "optimise/analysis.h"

namespace raido::schedule {

using namespace ir;

namespace {

bool maps_elements(const Body& body, OperandSpan left, Operands indices) {
  bool mapped = false;
  for (const Statement* statement : body.statements) {
    const auto* soac = statement->as<Soac>();
    const auto* index = statement->as<Index>();
    if (soac != nullptr && is_map(*soac) && statement->results == body.results) {
      mapped = maps_elements(soac->body, left, joined(indices, Operands{soac->index}));
    } else if (index == nullptr || index->indices != indices || statement->result()->is_array()) {
      for (const Operand used : free_variables(*statement)) {
        if (position_of(used, left) >= 0) {
          return false;
        }
      }
    }
  }
  return mapped || !has_array(body.results);
}

}  // namespace

Flow::Flow(const Program& program)
    : functions_(program.function_table()),
      ownership_(functions_),
      globals_(program.constants.results.begin(), program.constants.results.end()),
      tracing_(optimise::tracing_functions(program)) {
  ownership_.analyse(program);
  trace(program.constants);
  for (const Function& function : program.functions) {
    trace(function.body);
    for (std::size_t position = 0; position < function.fresh.size(); ++position) {
      if (function.fresh[position]) {
        ownership_.mark_consumed(function.body.results[position]);
      }
    }
  }
}

void Flow::note_equalities(Operand condition) {
  if (const auto* both = defined_by(Op::And, condition)) {
    note_equalities(both->operands[0]);
    note_equalities(both->operands[1]);
  } else if (const auto* equal = defined_by(Op::Eq, condition)) {
    const auto [first, second] = std::minmax(
        {representative(equal->operands[0]), representative(equal->operands[1])}, ir::is_older);
    if (first != second && !second->is_constant()) {
      equal_sizes_[second] = first;
    }
  }
}

Operand Flow::representative(Operand size) const {
  const auto* conversion = defined_by(Op::Convert, size);
  const auto* alias = defined_by<Alias>(size);
  if (const auto found = equal_sizes_.find(size); found != equal_sizes_.end()) {
    return representative(found->second);
  }
  if (conversion != nullptr) {
    return representative(conversion->operands[0]);
  }
  return alias != nullptr ? representative(alias->value) : size;
}

Operand Flow::origin(Operand array) const {
  const auto found = origins_.find(array);
  return found != origins_.end() ? found->second : array;
}

bool Flow::is_static(Operand array) const {
  std::vector<Constant> elements;
  return !ownership_.is_consumed(array) && collect_constants(array, elements);
}

void Flow::trace(const Body& body) {
  for (const Statement* statement : body.statements) {
    for_each_body(*statement, [&](const Body& inner) { trace(inner); });
    if (has_array(statement->results)) {
      trace(*statement);
    } else if (const auto* check = statement->as<Assert>()) {
      note_equalities(check->condition);
    }
  }
}

void Flow::trace(const Statement& statement) {
  const auto continues = [&](OperandSpan results, OperandSpan sources) {
    for (std::size_t position = 0; position < sources.size(); ++position) {
      origins_[results[position]] = origin(sources[position]);
    }
  };
  if (statement.is<Alias>() || statement.is<Opaque>()) {
    continues(statement.results, Operands{viewed_array(statement)});
  } else if (const auto* update = statement.as<Update>()) {
    continues(statement.results, Operands{update->array});
  } else if (const auto* accumulate = statement.as<Accumulate>()) {
    continues(statement.results, accumulate->arrays);
  } else if (statement.is<GpuBody>()) {
    trace_gpu_body(statement);
  } else if (statement.is<Soac>()) {
    for (const BoundOutput& output : outputs_of(statement)) {
      continues(output.results, output->initial);
    }
  }
  for (std::size_t position = 0; position < statement.results.size(); ++position) {
    const Operand result = statement.results[position];
    if (const auto* branch = statement.as<If>(); branch != nullptr && result->is_array()) {
      const Operand source = origin(branch->then_body.results[position]);
      if (source == origin(branch->else_body.results[position])) {
        origins_[result] = source;
      }
    } else if (const auto* loop = statement.as<Loop>(); loop != nullptr && result->is_array()) {
      if (origin(loop->body.results[position]) == loop->parameters[position]) {
        origins_[result] = origin(loop->initial[position]);
      }
    }
  }
}

void Flow::trace_gpu_body(const Statement& statement) {
  const Body& body = statement.as<GpuBody>()->body;
  OperandSet outside;
  for (const Operand free : free_variables(statement)) {
    outside.insert(origin(free));
  }
  for (std::size_t position = 0; position < body.results.size(); ++position) {
    if (const Operand source = origin(body.results[position]); outside.contains(source)) {
      origins_[statement.results[position]] = source;
    }
  }
}

bool collect_constants(Operand array, std::vector<Constant>& elements) {
  if (array->is_constant()) {
    elements.push_back(array->constant);
    return true;
  }
  const auto* literal = defined_by<ArrayLiteral>(array);
  return literal != nullptr && !literal->rows.empty() &&
         std::all_of(literal->rows.begin(), literal->rows.end(),
                     [&](Operand row) { return collect_constants(row, elements); });
}

bool is_elementwise(const Lambda& combine) {
  const OperandSpan left = OperandSpan(combine.parameters).first(combine.body.results.size());
  return has_array(left) && maps_elements(combine.body, left, {});
}

bool has_array(OperandSpan operands) {
  return std::any_of(operands.begin(), operands.end(), [](Operand x) { return x->is_array(); });
}

bool has_loops(const Body& body) {
  return contains(body, [](const Statement& each) { return each.is<Loop>() || each.is<Soac>(); });
}

OperandSet free_set(const Statement& statement) {
  const Operands free = free_variables(statement);
  return {free.begin(), free.end()};
}

bool is_from(const OperandSet& variables, Operand operand) {
  return operand->is_constant() || variables.contains(operand);
}

}  // namespace raido::schedule
