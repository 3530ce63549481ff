// The tests and copies of nests that nests.h declares.

#include "schedule/gpu/nests.h"

#include <algorithm>

#include "ir/soacs.h"

namespace raido::schedule::gpu {
namespace {

using ir::OutputKind;

bool is_scalar(const ir::Combiner& combiner) {
  return std::ranges::none_of(combiner.neutral, std::mem_fn(&ir::Value::is_array));
}

/// Whether the outer SOAC only hands on the inner one's work: its body gives exactly the inner
/// one's results, and its accumulators are exactly those that the inner one updates.
bool passes_on(const Statement& outer, const Statement& inner) {
  const ir::Soac& soac = *outer.as<ir::Soac>();
  if (!std::ranges::is_permutation(soac.body.results, inner.results)) {
    return false;
  }
  Operands lent;
  Operands borrowed;
  for (const ir::Output& output : soac.outputs) {
    ir::append(lent, output.parameters);
    if (output.kind != OutputKind::Collect && output.kind != OutputKind::Accumulate) {
      return false;
    }
  }
  for (const ir::Output& output : inner.as<ir::Soac>()->outputs) {
    ir::append(borrowed, output.initial);
  }
  return std::ranges::is_permutation(lent, borrowed);
}

/// Copies a SOAC, marking the SOACs below its first `levels` as sequential.
class Sequentialiser : public ir::Rewriter {
 public:
  Sequentialiser(ir::Builder& builder, std::size_t levels) : Rewriter(builder), levels_(levels) {}
  using Rewriter::rewrite;

  void rewrite(const Statement& statement) override {
    if (!statement.is<ir::Soac>()) {
      Rewriter::rewrite(statement);
      return;
    }
    ++depth_;
    const Statement* rebuilt = rebuild(statement);
    ir::Soac soac = *rebuilt->as<ir::Soac>();
    soac.schedule = depth_-- > levels_ ? ir::Schedule::Sequential : ir::Schedule::Undecided;
    builder.bind(std::move(soac), rebuilt->results);
  }

 private:
  std::size_t levels_;
  std::size_t depth_ = 0;
};

/// Whether the SOAC neither reduces nor scans. It may scatter.
bool only_maps(const Statement* statement) {
  const ir::Soac& soac = *statement->as<ir::Soac>();
  return !ir::is_stream(soac) &&
         std::ranges::count(soac.outputs, ir::OutputKind::Reduce, &ir::Output::kind) == 0;
}

}  // namespace

bool is_repeatable(const Statement& statement) {
  const auto* primitive = statement.as<ir::Primitive>();
  return (primitive != nullptr &&
          !ir::is_expensive(primitive->op, primitive->operands[0]->element())) ||
         statement.is<ir::Index>() || statement.is<ir::Assert>() || statement.is<ir::Alias>() ||
         statement.is<ir::Slice>() || statement.is<ir::Tuning>() || statement.is<ir::Opaque>() ||
         statement.is<ir::Rearrange>();
}

bool has_scalar_state(const ir::Soac& soac) {
  const auto is_fixed = [](const ir::Output& output) {
    return output.result_count() == output.count &&
           (output.kind != OutputKind::Reduce || is_scalar(output.combiner));
  };
  return std::ranges::all_of(soac.outputs, is_fixed) &&
         std::ranges::all_of(soac.body.statements, [](const Statement* each) {
           return !each->is<ir::Prefix>() || is_scalar(each->as<ir::Prefix>()->combiner);
         });
}

bool is_segmentable(const ir::Soac& soac) {
  for (const Statement* statement : soac.body.statements) {
    const auto* prefix = statement->as<ir::Prefix>();
    if (prefix != nullptr &&
        (std::ranges::count(soac.outputs, OutputKind::Reduce, &ir::Output::kind) != 0 ||
         std::ranges::any_of(ir::backward_slice(soac.body, prefix->values).statements,
                             std::mem_fn(&Statement::is<ir::Prefix>)))) {
      return false;
    }
  }
  return has_scalar_state(soac);
}

bool is_open_to_threads(const Statement& statement) {
  const auto* soac = statement.as<ir::Soac>();
  return soac != nullptr && soac->schedule == ir::Schedule::Undecided &&
         !statement.attributes.has(ir::Attributes::Sequential) && is_segmentable(*soac);
}

bool is_narrow(Operand width) {
  constexpr std::uint64_t half_a_warp = 16;
  return width->is_constant() && width->constant.bits <= half_a_warp;
}

bool is_regular(const ir::Type& type, const ir::OperandSet& varying) {
  return std::ranges::none_of(type.shape, [&](Operand size) { return varying.contains(size); });
}

bool are_regular(OperandSpan values, const ir::OperandSet& varying) {
  return std::ranges::all_of(values,
                             [&](Operand value) { return is_regular(value->type, varying); });
}

ir::OperandSet variables_of(const ir::Soac& soac) {
  ir::OperandSet variables = {soac.index};
  for (const ir::Output& output : soac.outputs) {
    variables.insert(output.parameters.begin(), output.parameters.end());
  }
  for (const Statement* statement : soac.body.statements) {
    variables.insert(statement->results.begin(), statement->results.end());
  }
  return variables;
}

std::vector<const Statement*> nest_of(const Statement& soac) {
  std::vector<const Statement*> nest = {&soac};
  for (ir::OperandSet bound;;) {
    const ir::Soac& outer = *nest.back()->as<ir::Soac>();
    const std::vector<const Statement*>& statements = outer.body.statements;
    const auto* inner = statements.empty() ? nullptr : statements.back()->as<ir::Soac>();
    bound.merge(variables_of(outer));
    if (inner == nullptr || inner->schedule == ir::Schedule::Sequential ||
        bound.contains(inner->width) ||
        !std::all_of(statements.begin(), statements.end() - 1,
                     [](const Statement* each) { return is_repeatable(*each); }) ||
        !passes_on(*nest.back(), *statements.back()) || !is_segmentable(*inner)) {
      return nest;
    }
    nest.push_back(statements.back());
  }
}

std::vector<const Statement*> levels_of(const Statement& top) {
  std::vector<const Statement*> levels = {&top};
  for (;;) {
    const ir::Soac& outer = *levels.back()->as<ir::Soac>();
    const auto* inner =
        outer.body.statements.empty() ? nullptr : outer.body.statements.back()->as<ir::Soac>();
    if (inner == nullptr || inner->schedule != outer.schedule) {
      return levels;
    }
    levels.push_back(outer.body.statements.back());
  }
}

bool is_nest(const Statement& statement) {
  const auto* soac = statement.as<ir::Soac>();
  return soac != nullptr && soac->schedule != ir::Schedule::Sequential;
}

std::size_t shared_levels(const std::vector<const Statement*>& nest) {
  return std::max<std::size_t>(std::ranges::find_if_not(nest, only_maps) - nest.begin(), 1);
}

Operands with_levels(ir::Builder& builder, const Statement& soac, std::size_t levels) {
  return Sequentialiser(builder, levels).inline_body({{&soac}, soac.results});
}

Operand usual_threshold(ir::Builder& builder) {
  // About as many threads as it takes to keep a large GPU busy.
  constexpr std::int64_t threads = 32768;
  return builder.emit(ir::Tuning{Name("default_threshold"), builder.i64(threads)}, {Scalar::I64});
}

ir::Output scattering_into(ir::Builder& builder, Operand array) {
  return {OutputKind::Accumulate, 1, {}, {builder.context.variable_like(array)}, {array}, 1};
}

Operand write_row(ir::Builder& builder, Operand accumulator, Operand index, Operand value) {
  return builder.emit(ir::Accumulate{{accumulator}, {index}, {value}}, accumulator->type);
}

Operand running_sum(ir::Builder& builder, Operand index, Operand value) {
  return builder.emit(
      ir::Prefix{index, {value}, ir::combiner_of(builder, ir::Op::Add, builder.i64(0))},
      value->type);
}

}  // namespace raido::schedule::gpu
