#include "loops/lower/soacs.h"

#include <algorithm>

#include "loops/lower/folds.h"
#include "loops/lower/invariants.h"
#include "loops/lower/memory.h"
#include "loops/lower/operations.h"

namespace raido::loops {
namespace {

/// The statement of the body that gives the one number that a simple reduction takes, or null.
const ir::Statement* maker_of_term(const ir::Body& body, const ir::BoundOutput& output) {
  const ir::Statement* maker = output.values[0]->definition;
  const bool is_inside = std::ranges::find(body.statements, maker) != body.statements.end();
  return is_inside && single_operation(output->combiner.lambda) ? maker : nullptr;
}

}  // namespace

Values targets_of(const ir::Statement& soac, const ir::BoundOutput& output, const Values& targets) {
  const auto first = targets.begin() + (output.results.data() - soac.results.data());
  return {first, first + std::ssize(output.results)};
}

Values open_output(Lowering& lowering, const ir::BoundOutput& output) {
  if (output->kind == ir::OutputKind::Collect) {
    return {storage_for(lowering, output.results[0])};
  }
  return output->kind == ir::OutputKind::Reduce
             ? neutral_state(lowering, output->combiner, output.results)
             : lowering.values(output->initial);
}

void start_prefixes(Lowering& lowering, const ir::Soac& soac) {
  for (const ir::Statement* each : soac.body.statements) {
    if (const auto* prefix = each->as<ir::Prefix>()) {
      lowering.carries[each] = neutral_state(lowering, prefix->combiner, each->results);
    }
  }
}

void lower_iteration(Lowering& lowering, const ir::Statement& soac, Expression index,
                     const Values& targets, const Builder::Emit& rest,
                     const std::function<void(const ir::Statement&)>& after) {
  const ir::Soac& operation = *soac.as<ir::Soac>();
  const Temporarily deeper(lowering.soac_depth, lowering.soac_depth + 1);
  lowering.bind(operation.index, Value::of(convert(index, Scalar::I64)));
  BodyOptions options{.after = after};
  for (const ir::BoundOutput& output : ir::outputs_of(soac)) {
    const Values own = targets_of(soac, output, targets);
    lowering.bind(output->parameters, own);
    if (output->kind == ir::OutputKind::Collect) {
      options.destinations.emplace_back(own[0].row(index));
    } else {
      options.destinations.resize(options.destinations.size() + output.values.size());
    }
  }
  const auto finish = [&](const Values& results) {
    for (std::size_t position = 0; position < results.size(); ++position) {
      if (const std::optional<Value>& row = options.destinations[position]) {
        write(lowering, *row, results[position]);
      }
    }
    if (rest) {
      rest();
    }
  };
  lowering.site->temporarily([&] { lowering.lower_body(operation.body, options, finish); });
}

/// A plain loop, for a SOAC whose results have fixed sizes.
void lower_operation(Lowering& lowering, const ir::Statement& statement,
                     const ir::Soac& operation) {
  const std::vector<ir::BoundOutput> outputs = ir::outputs_of(statement);
  Values targets;
  for (const ir::BoundOutput& output : outputs) {
    std::ranges::copy(open_output(lowering, output), std::back_inserter(targets));
  }
  start_prefixes(lowering, operation);
  // A term is added as soon as it is known. The terms of many sums would not fit in registers.
  std::multimap<const ir::Statement*, const ir::BoundOutput*> folded_after;
  for (const ir::BoundOutput& output : outputs) {
    if (output->kind == ir::OutputKind::Reduce) {
      folded_after.emplace(maker_of_term(operation.body, output), &output);
    }
  }
  const auto fold_after = [&](const ir::Statement* maker) {
    for (auto [each, end] = folded_after.equal_range(maker); each != end; ++each) {
      const ir::BoundOutput& output = *each->second;
      fold_into(lowering, output->combiner.lambda, targets_of(statement, output, targets),
                lowering.values(output.values));
    }
  };
  const auto iteration = [&](Expression index) {
    lower_iteration(
        lowering, statement, index, targets, [&] { fold_after(nullptr); },
        [&](const ir::Statement& each) { fold_after(&each); });
  };
  const Expression width = lowering.scalar(operation.width);
  with_invariants_ahead(lowering, statement, less(0, width),
                        [&] { lowering.builder.count(0, width, iteration); });
  for (std::size_t position = 0; position < targets.size(); ++position) {
    const Operand result = statement.results[position];
    const bool is_boxed = result->is_array() && !targets[position].is_array();
    lowering.bind(result, is_boxed ? storage_for(lowering, result) : targets[position]);
    if (is_boxed) {
      write(lowering, lowering.value(result).row(0), targets[position]);
    }
  }
}

}  // namespace raido::loops
