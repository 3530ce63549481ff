// The `lift` pass, which passes.h describes. This file chooses between a thread for each row and
// lifting, and gives a lifted SOAC its results.

#include <fmt/format.h>

#include <algorithm>

#include "schedule/gpu/host.h"
#include "schedule/gpu/lift/lifter.h"
#include "schedule/gpu/lift/waste.h"
#include "schedule/gpu/passes.h"

namespace raido::schedule::gpu {
namespace lift {
namespace {

using ir::OutputKind;

bool has_sequential_loop(const ir::Body& body) {
  return ir::contains(body, &Statement::is<ir::Loop>);
}

class NestLifter : public ir::Rewriter {
 public:
  NestLifter(ir::Builder& builder, const Survey& survey, Workspace& workspace)
      : Rewriter(builder), survey_(survey), workspace_(workspace) {}
  using Rewriter::rewrite;

  bool has_lifted() const { return thresholds_ > 0; }

  void rewrite(const Statement& statement) override {
    if (!statement.is<ir::Soac>()) {
      Rewriter::rewrite(statement);
      return;
    }
    ir::Rewriter copier(builder);
    const Operands inputs = ir::free_variables(statement);
    copier.substitute(inputs, lookup(inputs));
    const Statement& copy = *copier.rebuild(statement);
    const bool is_open =
        is_open_to_threads(copy) && !copy.attributes.has(ir::Attributes::SequentialInner);
    substitute(statement.results, is_open ? emit_versions(copy) : builder.add(&copy));
  }

 private:
  Operands emit_versions(const Statement& soac) {
    const Statements nest = nest_of(soac);
    const ir::Body& body = nest.back()->as<ir::Soac>()->body;
    // A loop that goes through an array takes longer than filling it first.
    if (!survey_.has_parallelism(body) || (survey_.only_fills(body) && has_sequential_loop(body))) {
      return builder.add(&soac);
    }
    if (const char* obstacle = obstacle_to_lifting(soac)) {
      workspace_.remarks.push_back({soac.location,
                                    fmt::format("the work inside is sequential: {}", obstacle),
                                    "SequentialLevel"});
      return builder.add(&soac);
    }
    workspace_.remarks.push_back(
        {soac.location, "with few rows, the work inside is shared among threads too", "Lifted"});
    const Operand keeps_rows = suits_threads(nest);
    const ir::Body by_threads =
        builder.body([&] { return with_levels(builder, soac, nest.size()); });
    const ir::Body lifted = builder.body([&] { return lift_whole(soac); });
    lifted_statements_ += ir::size_of(lifted);
    return builder.bind(ir::If{keeps_rows, by_threads, lifted},
                        context.variables_like(soac.results));
  }

  /// Null if there is none. Lifted code is about ten times as large, and takes as much longer to
  /// compile.
  const char* obstacle_to_lifting(const Statement& soac) const {
    constexpr std::int64_t most_statements = 2000;
    constexpr std::int64_t most_in_program = 20000;
    if (lifted_statements_ > most_in_program) {
      return "the program has too much lifted code already";
    }
    if (survey_.expanded_size(soac.as<ir::Soac>()->body, most_statements) >= most_statements) {
      return "it is too much code";
    }
    return survey_.can_lift(soac) ? nullptr
                                  : "it has a histogram of arrays, or one whose operator differs "
                                    "between rows or that a reduction depends on";
  }

  /// Emits the test for giving each row to one thread. It takes enough rows to fill the device, or
  /// far fewer if lifting would launch and wait in each trip of a loop. A row counts as many times
  /// as lifting would multiply its work. Where the host knows the inner widths, short rows pass
  /// too.
  Operand suits_threads(const Statements& nest) {
    constexpr std::int64_t loop_discount = 16;
    constexpr std::int64_t short_row = 128;
    const Beside beside(builder, *nest[0]);
    const ir::Body& body = nest.back()->as<ir::Soac>()->body;
    Operand usual = usual_threshold(builder);
    if (survey_.has_parallel_loop(body)) {
      usual = builder.op(ir::Op::Quot, {usual, builder.i64(loop_discount)});
    }
    const Name name(fmt::format("suff_lifted_par_{}", thresholds_++));
    const Operand rows = capped_product(
        builder, ir::joined(widths_of(nest), Operands{waste_of_lifting(builder, survey_, nest)}));
    const Operand enough = builder.emit(
        ir::Tuning{.name = name, .otherwise = usual, .compared = rows}, {Scalar::Bool});
    const ir::OperandSet outside = free_set(*nest[0]);
    Operand are_short = context.boolean(true);
    for (const Operand width : survey_.widths_in(body)) {
      const bool is_known = is_from(outside, width);
      are_short = builder.both(are_short, is_known ? builder.less(width, builder.i64(short_row))
                                                   : context.boolean(false));
    }
    return builder.either(enough, are_short);
  }

  /// A kernel can run what lifting makes unless it concatenates, or one scan depends on another.
  Operands emit_made(const Statement& soac) {
    return is_segmentable(*soac.as<ir::Soac>()) ? emit_versions(soac) : lift_whole(soac);
  }

  /// Only lifting itself makes a concatenation here. It is of flat arrays, and its result may have
  /// room to spare.
  Operands lift_whole(const Statement& statement) {
    const ir::Soac& soac = *statement.as<ir::Soac>();
    Lifting lifting{survey_, Accumulators(soac),
                    [&](const Statement& made) { return emit_made(made); },
                    [&](Operand global) { return lookup(global); }};
    Rows rows(builder, soac.width, soac.index);
    lift_body(lifting, rows, soac.body);
    Operands results;
    for (const ir::BoundOutput& output : ir::outputs_of(statement)) {
      if (output->kind == OutputKind::Accumulate) {
        std::ranges::transform(output->parameters, std::back_inserter(results),
                               [&](Operand each) { return lifting.accumulators.array_of(each); });
      } else if (output->kind == OutputKind::Concatenate) {
        const Operand flat = rows.packed(output.values[0]).array;
        ir::append(results, Operands{flat->size(), flat});
      } else if (output->kind == OutputKind::Reduce) {
        ir::append(results, reduce(rows, output));
      } else {
        results.push_back(collect(rows, output.values[0], output.results[0]->type));
      }
    }
    return results;
  }

  Operands reduce(const Rows& rows, const ir::BoundOutput& output) {
    ir::Soac last{rows.count, context.variable({Scalar::I64}, Name("row"))};
    last.outputs = {{OutputKind::Reduce, output->count, ir::clone(context, output->combiner)}};
    last.body = builder.body([&] { return Visit(rows, last.index).get(output.values); });
    return builder.soac(std::move(last));
  }

  Operand collect(Rows& rows, Operand value, const ir::Type& type) {
    if (is_small(type.row())) {
      return rows.map(
          [&](Visit& visit) { return Operands{builder.alias(visit.get(value), type.row())}; })[0];
    }
    const Operand elements = builder.slice(
        rows.packed(value).array, {{builder.i64(0), builder.product(type.shape), builder.i64(1)}});
    return builder.copy(builder.emit(ir::Reshape{elements}, type));
  }

  const Survey& survey_;
  Workspace& workspace_;
  int thresholds_ = 0;
  std::int64_t lifted_statements_ = 0;
};

}  // namespace
}  // namespace lift

ir::Program lift_rows(const ir::Program& program, Workspace& workspace) {
  ir::Builder builder(workspace.context);
  const lift::Survey survey(program);
  lift::NestLifter lifter(builder, survey, workspace);
  const ir::Program lifted = lifter.rewrite(program);
  return lifter.has_lifted() ? optimise::simplify(lifted, workspace, optimise::RuleBook::Gpu)
                             : lifted;
}

}  // namespace raido::schedule::gpu
