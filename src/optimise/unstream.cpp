#include <algorithm>

#include "optimise/analysis.h"
#include "optimise/passes.h"

namespace raido::optimise {
namespace {

using ir::OutputKind;

/// Turns a stream into a loop whose state is its running totals and its outputs so far.
class StreamToLoop : public ir::Rewriter {
 public:
  StreamToLoop(ir::Builder& builder, const Statement& stream)
      : Rewriter(builder), soac_(*stream.as<ir::Soac>()), outputs_(ir::outputs_of(stream)) {}
  using Rewriter::rewrite;

  Operands emit() {
    Operands initial;
    for (const ir::BoundOutput& output : outputs_) {
      ir::append(initial, output->kind == OutputKind::Collect  ? Operands{builder.blank(output.results[0]->type)}
                          : output->kind == OutputKind::Reduce ? output->combiner.neutral
                                                               : output->initial);
    }
    const std::size_t result_count = initial.size();
    for (const Statement* statement : soac_.body.statements) {
      if (const auto* prefix = statement->as<ir::Prefix>()) {
        ir::append(initial, prefix->combiner.neutral);
      }
    }
    Operands results = builder.loop(soac_.width, initial, [&](Operand index, const Operands& state) {
      totals_ = OperandSpan(state).subspan(result_count);
      const Operands next = step(index, state);
      return ir::joined(next, next_totals_);
    });
    results.resize(result_count);
    return results;
  }

  void rewrite(const Statement& statement) override {
    const auto* prefix = statement.as<ir::Prefix>();
    if (prefix == nullptr || prefix->index != soac_.index) {
      Rewriter::rewrite(statement);
      return;
    }
    const OperandSpan before = totals_.subspan(next_totals_.size(), prefix->values.size());
    const Operands after = inline_lambda(prefix->combiner.lambda, ir::joined(before, lookup(prefix->values)));
    ir::append(next_totals_, after);
    substitute(statement.results, after);
  }

 private:
  Operands step(Operand index, OperandSpan state) {
    substitute(soac_.index, index);
    std::size_t at = 0;
    for (const ir::BoundOutput& output : outputs_) {
      substitute(output->parameters, state.subspan(at));
      at += output->count;
    }
    inline_body(soac_.body);
    Operands next;
    for (const ir::BoundOutput& output : outputs_) {
      const OperandSpan so_far = state.subspan(next.size(), output->count);
      const Operands values = lookup(output.values);
      ir::append(next, output->kind == OutputKind::Collect  ? Operands{builder.update(so_far[0], Operands{index}, values[0])}
                       : output->kind == OutputKind::Reduce ? inline_lambda(output->combiner.lambda, ir::joined(so_far, values))
                                                            : values);
    }
    return next;
  }

  const ir::Soac& soac_;
  std::vector<ir::BoundOutput> outputs_;
  OperandSpan totals_;
  Operands next_totals_;
};

/// Whether the stream's state has a fixed size, is scalar where it is folded, and starts from
/// values that are bound outside it. A back end keeps the others in buffers of its own.
bool fits_in_loop(const ir::Soac& soac) {
  ir::OperandSet inner;
  const auto is_simple = [&](const ir::Combiner& combiner) {
    return std::ranges::none_of(combiner.neutral, [&](Operand value) { return value->is_array() || inner.contains(value); });
  };
  for (const Statement* statement : soac.body.statements) {
    inner.insert(statement->results.begin(), statement->results.end());
    if (const auto* prefix = statement->as<ir::Prefix>(); prefix != nullptr && !is_simple(prefix->combiner)) {
      return false;
    }
  }
  return std::ranges::all_of(soac.outputs, [&](const ir::Output& output) {
    return output.result_count() == output.count && is_simple(output.combiner);
  });
}

class StreamRemover : public ir::Rewriter {
 public:
  StreamRemover(ir::Builder& builder, Workspace& workspace) : Rewriter(builder), workspace_(workspace) {}
  using Rewriter::rewrite;

  void rewrite(const Statement& statement) override {
    const auto* soac = statement.as<ir::Soac>();
    if (soac == nullptr || soac->schedule != ir::Schedule::Undecided || !ir::is_stream(*soac) || !fits_in_loop(*soac)) {
      Rewriter::rewrite(statement);
      return;
    }
    workspace_.count("stream-to-loop");
    const Statement* stream = rebuild(statement);
    substitute(statement.results, StreamToLoop(builder, *stream).emit());
  }

 private:
  Workspace& workspace_;
};

ir::Body mark_sequential(const ir::Body& body, ir::Context& context) {
  ir::Body result = body;
  for (const Statement*& statement : result.statements) {
    statement = ir::with_bodies(context, *statement, [&](const ir::Body& inner) { return mark_sequential(inner, context); });
    if (const auto* soac = statement->as<ir::Soac>(); soac != nullptr && soac->schedule == ir::Schedule::Undecided) {
      ir::Soac marked = *soac;
      marked.schedule = ir::Schedule::Sequential;
      statement = context.statement(std::move(marked), statement->results, *statement);
    }
  }
  return result;
}

}  // namespace

ir::Program unstream(const ir::Program& program, Workspace& workspace) {
  ir::Builder builder(workspace.context);
  const int before = workspace.total_fired;
  ir::Program loops = StreamRemover(builder, workspace).rewrite(program);
  if (workspace.total_fired != before) {
    loops = simplify(loops, workspace, RuleBook::Full);
  }
  return map_bodies(loops, [&](const ir::Body& body) { return mark_sequential(body, workspace.context); });
}

}  // namespace raido::optimise
