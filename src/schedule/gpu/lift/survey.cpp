#include "schedule/gpu/lift/survey.h"

#include <algorithm>
#include <set>

namespace raido::schedule::gpu::lift {
namespace {

bool is_wide(const Statement& statement) {
  const auto* soac = statement.as<ir::Soac>();
  return soac != nullptr && soac->schedule == ir::Schedule::Undecided && !is_narrow(soac->width);
}

bool is_fill(const Statement& statement) {
  const auto* soac = statement.as<ir::Soac>();
  return soac != nullptr && ir::is_map(*soac) &&
         ir::position_of(soac->index, soac->body.results) < 0 &&
         std::ranges::all_of(
             soac->body.statements, [](const Statement* each) { return is_fill(*each); });
}

/// Lifting makes scans of a SOAC's reductions and filters, and a scan computes its operands twice.
bool folds_what_accumulates(const Statement& statement) {
  const ir::Soac& soac = *statement.as<ir::Soac>();
  Operands folded;
  ir::OperandSet accumulators;
  for (const ir::BoundOutput& output : ir::outputs_of(statement)) {
    accumulators.insert(output->parameters.begin(), output->parameters.end());
    if (output->kind != ir::OutputKind::Accumulate && output->kind != ir::OutputKind::Collect) {
      folded.insert(folded.end(), output.values.begin(), output.values.end());
    }
  }
  return !accumulators.empty() &&
         std::ranges::any_of(ir::free_variables(ir::backward_slice(soac.body, folded)),
                             [&](Operand used) { return accumulators.contains(used); });
}

bool is_kept_sequential(const Statement& statement) {
  return statement.attributes.has(ir::Attributes::Sequential);
}

}  // namespace

bool Survey::reaches(const ir::Body& body,
                     const std::function<bool(const Statement&)>& test) const {
  std::set<Name> entered;
  std::function<bool(const Statement&)> visit = [&](const Statement& statement) {
    const auto* call = statement.as<ir::Call>();
    return test(statement) || (call != nullptr && entered.insert(call->function).second &&
                               ir::contains(functions.at(call->function)->body, visit));
  };
  return ir::contains(body, visit);
}

bool Survey::is_parallel(const Statement& statement) const {
  if (is_kept_sequential(statement)) {
    return false;
  }
  if (statement.is<ir::Call>()) {
    return reaches({{&statement}}, [](const Statement& each) {
      return is_wide(each) && !is_kept_sequential(each);
    });
  }
  if (const auto* soac = statement.as<ir::Soac>()) {
    return is_wide(statement) || has_parallelism(soac->body);
  }
  if (const auto* branch = statement.as<ir::If>()) {
    return has_parallelism(branch->then_body) || has_parallelism(branch->else_body);
  }
  const auto* loop = statement.as<ir::Loop>();
  return loop != nullptr && (has_parallelism(loop->condition) || has_parallelism(loop->body));
}

bool Survey::has_parallelism(const ir::Body& body) const {
  return std::ranges::any_of(body.statements,
                             [&](const Statement* each) { return is_parallel(*each); });
}

bool Survey::only_fills(const ir::Body& body) const {
  return !reaches(body, [](const Statement& each) { return is_wide(each) && !is_fill(each); });
}

bool Survey::has_parallel_loop(const ir::Body& body) const {
  return reaches(body,
                 [&](const Statement& each) { return each.is<ir::Loop>() && is_parallel(each); });
}

Operands Survey::widths_in(const ir::Body& body) const {
  Operands widths;
  reaches(body, [&](const Statement& each) {
    if (is_wide(each)) {
      widths.push_back(each.as<ir::Soac>()->width);
    }
    return false;
  });
  return widths;
}

std::int64_t Survey::expanded_size(const ir::Body& body, std::int64_t most) const {
  std::int64_t size = 0;
  std::function<bool(const Statement&)> is_past_limit = [&](const Statement& statement) {
    const auto* call = statement.as<ir::Call>();
    return ++size >= most ||
           (call != nullptr && ir::contains(functions.at(call->function)->body, is_past_limit));
  };
  ir::contains(body, is_past_limit);
  return size;
}

bool Survey::can_lift(const Statement& soac) const {
  const ir::OperandSet outside = free_set(soac);
  const auto is_fixed = [&](Operand used) { return is_from(outside, used); };
  const auto is_shareable = [&](const ir::Output& output) {
    const ir::Combiner& combiner = output.combiner;
    const Operands used = ir::free_variables(combiner.lambda.body, combiner.lambda.parameters);
    return output.kind != ir::OutputKind::Accumulate ||
           (!has_array(combiner.neutral) &&
            std::ranges::all_of(ir::joined(combiner.neutral, used), is_fixed));
  };
  return !reaches(soac.as<ir::Soac>()->body, [&](const Statement& each) {
    return each.is<ir::Soac>() &&
           (folds_what_accumulates(each) ||
            !std::ranges::all_of(each.as<ir::Soac>()->outputs, is_shareable));
  });
}

}  // namespace raido::schedule::gpu::lift
