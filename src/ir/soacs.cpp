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
    Loop loop{.index = context.variable({Scalar::I64}, Name("i")), .bound = soac_.width};
    for (const BoundOutput& output : outputs_) {
      start(output, loop);
    }
    const std::size_t result_count = loop.initial.size();
    for (const Statement* statement : soac_.body.statements) {
      if (const auto* prefix = statement->as<Prefix>()) {
        append(loop.initial, prefix->combiner.neutral);
        append(loop.parameters, context.variables_like(prefix->combiner.neutral));
      }
    }
    totals_ = OperandSpan(loop.parameters).subspan(result_count);
    loop.body = builder.body([&] {
      const Operands next = step(loop.index, loop.parameters);
      return joined(next, next_totals_);
    });
    Operands results = context.variables_like(loop.parameters);
    builder.bind(std::move(loop), results);
    results.resize(result_count);
    auto result = results.begin();
    for (const BoundOutput& output : outputs_) {
      const Operand count = *result;
      for (int position = 0; position < output->result_count(); ++position, ++result) {
        if (output->kind == OutputKind::Filter && position > 0) {
          *result = builder.slice(*result, {{builder.i64(0), count, builder.i64(1)}});
        } else if (output->kind == OutputKind::Reduce) {
          *result = builder.copy(*result);
        }
      }
    }
    return results;
  }

  void rewrite(const Statement& statement) override {
    const auto* prefix = statement.as<Prefix>();
    if (prefix == nullptr || prefix->index != soac_.index) {
      Rewriter::rewrite(statement);
      return;
    }
    const OperandSpan before = totals_.subspan(next_totals_.size(), prefix->values.size());
    const Operands after =
        inline_lambda(prefix->combiner.lambda, joined(before, lookup(prefix->values)));
    // The operator may give one of its operands, which the rest of the body may consume.
    for (std::size_t position = 0; position < after.size(); ++position) {
      next_totals_.push_back(builder.copy(after[position]));
      substitute(statement.results[position], builder.copy(next_totals_.back()));
    }
  }

 private:
  /// A filter fills arrays with room for every row; a concatenation's arrays grow.
  void start(const BoundOutput& output, Loop& loop) {
    Operands initial =
        output->kind == OutputKind::Reduce ? output->combiner.neutral : output->initial;
    if (output->kind == OutputKind::Collect) {
      initial = {builder.blank(output.results[0]->type)};
    } else if (initial.empty()) {
      initial = {builder.i64(0)};
      for (const Operand array : output.results.subspan(1)) {
        initial.push_back(builder.blank(array->type.row().array_of(
            output->kind == OutputKind::Filter ? soac_.width : initial[0])));
      }
    }
    append(loop.initial, initial);
    append(
        loop.parameters,
        context.variables_like(output->kind == OutputKind::Concatenate ? output.results : initial));
  }

  Operands advance(const BoundOutput& output, Operand index, OperandSpan so_far) {
    Operands values = lookup(output.values);
    switch (output->kind) {
      case OutputKind::Collect: return {builder.update(so_far[0], Operands{index}, values[0])};
      case OutputKind::Reduce:
        return inline_lambda(output->combiner.lambda, joined(so_far, values));
      case OutputKind::Accumulate: return values;
      case OutputKind::Filter: {
        const Operand place = builder.select(values[0], so_far[0], builder.i64(-1));
        const Operands count = {builder.plus(so_far[0], builder.convert(values[0], Scalar::I64))};
        const Operands arrays = to_vector(so_far.subspan(1));
        return joined(count,
                      builder.bind(Accumulate{arrays, {place}, {values.begin() + 1, values.end()}},
                                   context.variables_like(arrays)));
      }
      case OutputKind::Concatenate: break;
    }
    Operands next = {builder.plus(so_far[0], values[0]->size())};
    for (const Operand part : values) {
      const Operand array = so_far[next.size()];
      next.push_back(builder.emit(Concat{{array, part}}, array->type.row().array_of(next[0])));
    }
    return next;
  }

  Operands step(Operand index, OperandSpan state) {
    substitute(soac_.index, index);
    std::size_t at = 0;
    for (const BoundOutput& output : outputs_) {
      substitute(output->parameters, state.subspan(at));
      at += output->result_count();
    }
    inline_body(soac_.body);
    Operands next;
    for (const BoundOutput& output : outputs_) {
      append(next, advance(output, index, state.subspan(next.size(), output->result_count())));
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
    const int position =
        read != nullptr && read->indices[0] == index_ ? position_of(read->array, rows_) : -1;
    if (position < 0) {
      Rewriter::rewrite(statement);
      return;
    }
    substitute(statement.result(),
               builder.index(elements_[position], lookup(OperandSpan(read->indices).subspan(1))));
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
  lambda.body = ElementReader(builder, combine.parameters, map->index, lambda.parameters)
                    .rewrite_body(map->body, nullptr);
  const auto is_whole_row = [&](Operand free) {
    return free == map->index || position_of(free, combine.parameters) >= 0;
  };
  return std::ranges::any_of(free_variables(lambda.body), is_whole_row) ? std::nullopt
                                                                        : std::optional(lambda);
}

std::optional<Lambda> scalar_operator(Builder& builder, Lambda combine) {
  while (std::ranges::any_of(combine.parameters, &Value::is_array)) {
    std::optional<Lambda> inner = element_operator(builder, combine);
    if (!inner) {
      return std::nullopt;
    }
    combine = std::move(*inner);
  }
  return combine;
}

Operands emit_as_loop(Builder& builder, const Statement& soac) {
  return SoacToLoop(builder, soac).emit();
}

Operand divide_up(Builder& builder, Operand count, Operand size) {
  return builder.op(Op::Quot, {builder.plus(count, builder.minus(size, builder.i64(1))), size});
}

Soac part_of(Builder& builder, const Soac& whole, Operand start, Operand width) {
  Soac part{width, builder.context.variable_like(whole.index), {}, whole.outputs};
  Rewriter rewriter(builder);
  for (Output& output : part.outputs) {
    output.combiner = clone(builder.context, output.combiner);
    output.parameters = rewriter.rebind(output.parameters);
  }
  part.body = builder.body([&] {
    rewriter.substitute(whole.index, builder.plus(start, part.index));
    return rewriter.inline_body(whole.body);
  });
  return part;
}

Operand order_of(Builder& builder, Operand numbers) {
  return builder.emit(Sort{numbers, true}, Type{Scalar::I64}.array_of(numbers->size()));
}

Operands rows_of(Builder& builder, OperandSpan arrays, Operand index) {
  Operands rows;
  for (const Operand array : arrays) {
    rows.push_back(builder.index(array, {index}));
  }
  return rows;
}

Operands split_stream(Builder& builder, const Statement& stream) {
  Soac soac = *stream.as<Soac>();
  const auto at = std::ranges::find_if(soac.body.statements, std::mem_fn(&Statement::is<Prefix>));
  const Statement& first = **at;
  const Prefix& prefix = *first.as<Prefix>();
  const Lambda values{{soac.index}, backward_slice(soac.body, prefix.values)};
  const Operands arrays = builder.map(
      soac.width, [&](Operand index) { return apply(builder, values, Operands{index}); });
  const Operands totals = builder.map(soac.width, [&](Operand index) {
    const Operands rows = rows_of(builder, arrays, index);
    return builder.bind(Prefix{index, rows, prefix.combiner}, builder.context.variables_like(rows));
  });
  const Body reads = builder.body([&] {
    for (std::size_t position = 0; position < totals.size(); ++position) {
      builder.bind(Alias{builder.copy(builder.index(totals[position], {soac.index}))},
                   {first.results[position]});
    }
    return Operands();
  });
  soac.body.statements.insert(soac.body.statements.erase(at), reads.statements.begin(),
                              reads.statements.end());
  return builder.bind(std::move(soac), builder.context.variables_like(stream.results));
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
