#include "ir/soacs.h"

#include <algorithm>

namespace raido::ir {
namespace {

/// Turns a SOAC into a loop whose state is its running totals and its outputs so far.
class SoacToLoop : public Rewriter {
 public:
  SoacToLoop(Builder& builder, const Statement& whole)
      : Rewriter(builder), soac_(*whole.as<Soac>()), outputs_(outputs_of(whole)) {}
  using Rewriter::rewrite;

  Operands emit() {
    Operands initial;
    for (const BoundOutput& output : outputs_) {
      append(initial, output->kind == OutputKind::Collect  ? Operands{builder.blank(output.results[0]->type)}
                          : output->kind == OutputKind::Reduce ? output->combiner.neutral
                                                               : output->initial);
    }
    const std::size_t result_count = initial.size();
    for (const Statement* statement : soac_.body.statements) {
      if (const auto* prefix = statement->as<Prefix>()) {
        append(initial, prefix->combiner.neutral);
      }
    }
    Operands results = builder.loop(soac_.width, initial, [&](Operand index, const Operands& state) {
      totals_ = OperandSpan(state).subspan(result_count);
      const Operands next = step(index, state);
      return joined(next, next_totals_);
    });
    results.resize(result_count);
    return results;
  }

  void rewrite(const Statement& statement) override {
    const auto* prefix = statement.as<Prefix>();
    if (prefix == nullptr || prefix->index != soac_.index) {
      Rewriter::rewrite(statement);
      return;
    }
    const OperandSpan before = totals_.subspan(next_totals_.size(), prefix->values.size());
    const Operands after = inline_lambda(prefix->combiner.lambda, joined(before, lookup(prefix->values)));
    append(next_totals_, after);
    substitute(statement.results, after);
  }

 private:
  Operands step(Operand index, OperandSpan state) {
    substitute(soac_.index, index);
    std::size_t at = 0;
    for (const BoundOutput& output : outputs_) {
      substitute(output->parameters, state.subspan(at));
      at += output->count;
    }
    inline_body(soac_.body);
    Operands next;
    for (const BoundOutput& output : outputs_) {
      const OperandSpan so_far = state.subspan(next.size(), output->count);
      const Operands values = lookup(output.values);
      append(next, output->kind == OutputKind::Collect  ? Operands{builder.update(so_far[0], Operands{index}, values[0])}
                       : output->kind == OutputKind::Reduce ? inline_lambda(output->combiner.lambda, joined(so_far, values))
                                                            : values);
    }
    return next;
  }

  const Soac& soac_;
  std::vector<BoundOutput> outputs_;
  OperandSpan totals_;
  Operands next_totals_;
};

/// Copies a map's body, with variables in place of its reads of the operator's parameters.
class ElementReader : public Rewriter {
 public:
  ElementReader(Builder& builder, const Operands& rows, Operand index, const Operands& elements)
      : Rewriter(builder), rows_(rows), index_(index), elements_(elements) {}
  using Rewriter::rewrite;

  void rewrite(const Statement& statement) override {
    const auto* read = statement.as<Index>();
    const int position = read != nullptr && read->indices[0] == index_ ? position_of(read->array, rows_) : -1;
    if (position < 0) {
      Rewriter::rewrite(statement);
      return;
    }
    substitute(statement.result(), builder.index(elements_[position], lookup(OperandSpan(read->indices).subspan(1))));
  }

 private:
  const Operands& rows_;
  Operand index_;
  const Operands& elements_;
};

}  // namespace

std::optional<Lambda> element_operator(Builder& builder, const Lambda& combine) {
  const Body& body = combine.body;
  const auto* map = body.statements.size() == 1 ? body.statements[0]->as<Soac>() : nullptr;
  if (map == nullptr || !is_map(*map) || body.results != body.statements[0]->results) {
    return std::nullopt;
  }
  Lambda lambda;
  for (const Operand row : combine.parameters) {
    lambda.parameters.push_back(builder.context.variable(row->type.row()));
  }
  lambda.body = ElementReader(builder, combine.parameters, map->index, lambda.parameters).rewrite_body(map->body, nullptr);
  const auto is_whole_row = [&](Operand free) { return free == map->index || position_of(free, combine.parameters) >= 0; };
  return std::ranges::any_of(free_variables(lambda.body), is_whole_row) ? std::nullopt : std::optional(lambda);
}

Operands emit_as_loop(Builder& builder, const Statement& soac) {
  return SoacToLoop(builder, soac).emit();
}

Operands accumulate_over(Builder& builder, Operand width, Output output,
                         const std::function<Operands(Operand, const Operands&)>& step) {
  output.kind = OutputKind::Accumulate;
  output.count = static_cast<int>(output.initial.size());
  output.parameters = builder.context.variables_like(output.initial);
  Soac soac{width, builder.context.variable({Scalar::I64}, Name("i"))};
  soac.body = builder.body([&] { return step(soac.index, output.parameters); });
  soac.outputs = {std::move(output)};
  return builder.soac(std::move(soac));
}

void trace_accumulators(const Body& body, OperandMap<Operand>& known) {
  const auto pass = [&](OperandSpan from, OperandSpan to) {
    for (std::size_t position = 0; position < from.size(); ++position) {
      if (const auto found = known.find(from[position]); found != known.end()) {
        known.emplace(to[position], found->second);
      }
    }
  };
  for (const Statement* statement : body.statements) {
    if (const auto* loop = statement->as<Loop>()) {
      pass(loop->initial, loop->parameters);
      pass(loop->initial, statement->results);
    } else if (const auto* write = statement->as<Accumulate>()) {
      pass(write->arrays, statement->results);
    } else if (const auto* copy = statement->as<Copy>()) {
      pass({&copy->array, 1}, statement->results);
    } else if (const auto* alias = statement->as<Alias>()) {
      pass({&alias->value, 1}, statement->results);
    } else if (statement->is<Soac>()) {
      for (const BoundOutput& output : outputs_of(*statement)) {
        pass(output->initial, output->parameters);
        pass(output->initial, output.results);
      }
    }
    for_each_body(*statement, [&](const Body& inner) { trace_accumulators(inner, known); });
    if (const auto* branch = statement->as<If>()) {
      pass(branch->then_body.results, statement->results);
    }
  }
}

Combiner combiner_of(Builder& builder, Op op, Operand neutral) {
  return {builder.binary_lambda(op, neutral->element()), {neutral}, is_commutative(op)};
}

Operand reduce_over(Builder& builder, Operand width, Op op, Operand neutral,
                    const std::function<Operand(Operand)>& value) {
  Soac soac{width, builder.context.variable({Scalar::I64}, Name("i"))};
  soac.body = builder.body([&] { return Operands{value(soac.index)}; });
  soac.outputs = {{OutputKind::Reduce, 1, combiner_of(builder, op, neutral)}};
  return builder.soac(std::move(soac))[0];
}

}  // namespace raido::ir
