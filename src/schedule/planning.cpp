#include "schedule/planning.h"

#include "ir/text/words.h"
#include "optimise/analysis.h"

namespace raido::schedule {

using namespace ir;

namespace {

struct Replacer {
  Builder& builder;
  const StatementTest& enters;
  const StatementTest& is_chosen;
  const StatementRewrite& rewrite;

  Body operator()(const Body& body) const {
    return builder.body([&] {
      for (const Statement* statement : body.statements) {
        emit(enters(*statement) ? *with_bodies(builder.context, *statement, *this) : *statement);
      }
      return body.results;
    });
  }

  void emit(const Statement& statement) const {
    if (!is_chosen(statement)) {
      builder.add(&statement);
      return;
    }
    const Under under(builder, statement);
    const Operands results = rewrite(builder, statement);
    const Beside beside(builder, statement);
    for (std::size_t position = 0; position < results.size(); ++position) {
      if (results[position] != statement.results[position]) {
        builder.bind(Alias{results[position]}, {statement.results[position]});
      }
    }
  }
};

}  // namespace

Operands emit_versions(Builder& builder, Operand condition, const Version& first,
                       const Version& second) {
  if (condition->is_constant()) {
    return condition->is(1) ? first() : second();
  }
  If branch{condition, builder.body(first), builder.body(second)};
  const Operands results = builder.context.variables_like(branch.then_body.results);
  const Under under(builder, builder.provenance);
  builder.provenance.attributes.flags |= Attributes::Versions;
  return builder.bind(std::move(branch), results);
}

Operands emit_planned(Builder& builder, const Statement& soac, Schedule schedule,
                      const Plan& plan) {
  Soac planned = *soac.as<Soac>();
  planned.schedule = schedule;
  planned.plan = plan;
  return builder.bind(std::move(planned), soac.results);
}

Operand machine_size(Builder& builder, Tuning::Source source) {
  // The interpreter takes these sizes, which are small, so that small tests cross their limits.
  const Operand interpreted = builder.i64(source == Tuning::Source::BlockSize ? 32 : 4);
  const Name name(words::word_for(source, words::tuning_sources));
  return builder.emit(Tuning{name, interpreted, source}, {Scalar::I64});
}

Operand capped_product(Builder& builder, OperandSpan factors) {
  constexpr std::int64_t limit = 1 << 30;
  const auto cap = [&](Operand value) {
    return builder.op(Op::Min, {builder.op(Op::Max, {value, builder.i64(0)}), builder.i64(limit)});
  };
  Operand product = builder.i64(1);
  for (const Operand factor : factors) {
    product = cap(builder.times(product, cap(factor)));
  }
  return product;
}

Program rewrite_statements(const Program& program, Context& context, const StatementTest& enters,
                           const StatementTest& is_chosen, const StatementRewrite& rewrite) {
  Builder builder(context);
  return optimise::map_bodies(program, Replacer{builder, enters, is_chosen, rewrite});
}

Program rewrite_soacs(const Program& program, Context& context, Strategy strategy,
                      const StatementRewrite& rewrite) {
  const auto has_strategy = [&](const Statement& each) {
    return each.is<Soac>() && each.as<Soac>()->plan.strategy == strategy;
  };
  return rewrite_statements(
      program, context, [](const Statement&) { return true; }, has_strategy, rewrite);
}

}  // namespace raido::schedule
