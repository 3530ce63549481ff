// The `interchange` pass, which passes.h describes. It computes the reductions of all the columns
// first, and then runs the rest of the SOAC on those.

#include <algorithm>

#include "ir/soacs.h"
#include "schedule/cpu/nests.h"
#include "schedule/cpu/passes.h"

namespace raido::schedule::cpu {

using namespace ir;

namespace {

class Interchanger {
 public:
  Interchanger(Builder& builder, const Statement& columns, const Statement& reduction)
      : builder_(builder),
        statement_(columns),
        reduction_(reduction),
        columns_(*columns.as<Soac>()),
        steps_(*reduction.as<Soac>()),
        prologue_(columns_.body.statements.begin(),
                  std::ranges::find(columns_.body.statements, &reduction)) {}

  Operands emit(int widest_block) {
    const OperandSet outside = free_set(statement_);
    Operands earlier = reduction_.certificates;
    std::erase_if(earlier, [&](Operand each) { return !outside.contains(each); });
    const Under under(builder_, earlier);
    Operands totals;
    for (const Operand result : reduction_.results) {
      totals.push_back(builder_.blank(result->type.array_of(columns_.width)));
    }
    const Operand size = block_size(widest_block);
    const auto block = [&](Operand number, const Operands& arrays) {
      const Operand first = builder_.times(number, size);
      const Operand count = builder_.op(Op::Min, {size, builder_.minus(columns_.width, first)});
      const Operands sums = fold_block(first, count);
      return scatter_over(builder_, count, Schedule::Sequential, {Strategy::Lanes}, arrays,
                          [&](Operand index, const Operands& targets) {
                            return write_elements(builder_, targets, {builder_.plus(first, index)},
                                                  rows_of(builder_, sums, index));
                          });
    };
    totals = scatter_over(builder_, divide_up(builder_, columns_.width, size), columns_.schedule,
                          {.work = columns_.plan.work}, totals, block);
    const bool is_done =
        is_map(columns_) && columns_.body.results == reduction_.results && checks().empty();
    return is_done ? totals : emit_rest(totals);
  }

 private:
  /// What a column checks before it reduces. Those checks must run even if there are no steps.
  Operands checks() const {
    Operands found;
    for (const Statement* each : prologue_) {
      if (each->result()->type == Type{}) {
        found.push_back(each->result());
      }
    }
    return found;
  }

  /// Wide blocks read memory in long runs, so each thread gets as few as it can, of equal size.
  Operand block_size(int widest) {
    const Operand one = builder_.i64(1);
    const Operand threads = columns_.schedule == Schedule::Parallel
                                ? machine_size(builder_, Tuning::Source::Threads)
                                : one;
    const Operand width = builder_.op(Op::Max, {columns_.width, one});
    const Operand rounds =
        divide_up(builder_, width, builder_.times(threads, builder_.i64(widest)));
    const Operand size = divide_up(builder_, width, builder_.times(rounds, threads));
    const Operand lanes = machine_size(builder_, Tuning::Source::Lanes);
    return builder_.times(divide_up(builder_, size, lanes), lanes);
  }

  Operands fold_block(Operand first, Operand count) {
    Soac fill{count, new_index(), {}, {}, Schedule::Sequential, {Strategy::Lanes}};
    for (const Output& output : steps_.outputs) {
      append(fill.body.results, output.combiner.neutral);
    }
    fill.outputs.resize(fill.body.results.size());
    return builder_.loop(
        steps_.width, builder_.soac(std::move(fill)),
        [&](Operand step, const Operands& sums) { return fold_row(step, first, count, sums); });
  }

  /// Combines one step of each of the block's columns into its sums.
  Operands fold_row(Operand step, Operand first, Operand count, const Operands& sums) {
    Soac row{.width = count, .schedule = Schedule::Sequential, .plan = {Strategy::Lanes}};
    for (const BoundOutput& output : outputs_of(reduction_)) {
      const OperandSpan own = OperandSpan(sums).subspan(
          output.results.data() - reduction_.results.data(), output->count);
      row.outputs.push_back({OutputKind::Accumulate, output->count,
                             clone(builder_.context, output->combiner),
                             builder_.context.variables_like(own), to_vector(own), 1});
    }
    row.index = new_index();
    row.body = builder_.body([&] {
      Rewriter copier(builder_);
      copier.substitute(columns_.index, builder_.plus(first, row.index));
      copier.substitute(steps_.index, step);
      // The prologue is light, so each step repeats it, and nothing of it need be stored.
      copier.inline_body({prologue_});
      const Under under(builder_, copier.lookup(reduction_.certificates));
      const Operands terms = copier.inline_body(steps_.body);
      Operands updated;
      for (const Output& output : row.outputs) {
        const Operands own = to_vector(OperandSpan(terms).subspan(updated.size(), output.count));
        const Lambda combine = clone(builder_.context, output.combiner.lambda);
        append(updated,
               builder_.bind(Accumulate{output.parameters, {row.index}, own, combine, true},
                             builder_.context.variables_like(output.parameters)));
      }
      return updated;
    });
    return builder_.soac(std::move(row));
  }

  Operands emit_rest(const Operands& totals) {
    Soac rest = columns_;
    rest.plan.strategy = Strategy::Lanes;
    if (rest.plan.work != nullptr) {
      const Operand steps = builder_.op(Op::Max, {steps_.width, builder_.i64(1)});
      rest.plan.work = builder_.op(Op::Div, {rest.plan.work, builder_.convert(steps, Scalar::F32)});
    }
    rest.body = builder_.body([&] {
      for (const Statement* each : columns_.body.statements) {
        if (each != &reduction_) {
          builder_.add(each);
          continue;
        }
        const Under own(builder_, *each);
        const Under checked(builder_, checks());
        for (std::size_t position = 0; position < totals.size(); ++position) {
          builder_.bind(Index{totals[position], {rest.index}}, {each->results[position]});
        }
      }
      return columns_.body.results;
    });
    return builder_.bind(std::move(rest), statement_.results);
  }

  Operand new_index() { return builder_.context.variable({Scalar::I64}, Name("j")); }

  Builder& builder_;
  const Statement& statement_;
  const Statement& reduction_;
  const Soac& columns_;
  const Soac& steps_;
  Statements prologue_;  ///< What a column does ahead of its reduction.
};

}  // namespace

Program interchange(const Program& program, Workspace& workspace) {
  const Flow flow(program);
  const target::Processor& processor = workspace.target->processor;
  const auto rewrite = [&](Builder& builder, const Statement& columns) {
    const Statement* reduction = find_column_fold(columns, analyse_lanes(columns, flow, processor));
    if (reduction == nullptr) {
      Plan plan = columns.as<Soac>()->plan;
      plan.strategy = Strategy::Lanes;
      return emit_planned(builder, columns, columns.as<Soac>()->schedule, plan);
    }
    workspace.remarks.push_back(
        {columns.location, "interchanged with the reduction inside it", "Interchanged"});
    return Interchanger(builder, columns, *reduction).emit(processor.cached_iterations);
  };
  return rewrite_soacs(program, workspace.context, Strategy::Columns, rewrite);
}

}  // namespace raido::schedule::cpu
