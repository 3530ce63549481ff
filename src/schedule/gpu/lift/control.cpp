// Lifts branches and loops whose course differs from row to row. Each side of a branch is lifted
// for the rows that take it. A loop becomes one on the host, which sets aside the rows that have
// finished and goes on with the rest.

#include "ir/soacs.h"
#include "schedule/gpu/lift/lifter.h"

namespace raido::schedule::gpu::lift {
namespace {

/// Some rows, by their numbers, with the columns of some variables.
struct Batch {
  Operand rows;
  Columns columns;

  /// Its sizes and arrays, in an order in which a loop can carry them.
  Operands operands() const {
    Operands all = {rows->size(), rows};
    for (const Column& column : columns) {
      ir::append(all, column.starts == nullptr
                          ? Operands{column.array}
                          : Operands{column.array->size(), column.array, column.starts});
    }
    return all;
  }

  /// A batch of the same form with any number of rows. `make` gives each array, and `size` each
  /// size.
  Batch like(const std::function<Operand()>& size,
             const std::function<Operand(const ir::Type&)>& make) const {
    const Operand count = size();
    Batch made{make({Scalar::I64, {count}})};
    for (const Column& column : columns) {
      if (column.starts == nullptr) {
        made.columns.push_back({make(column.array->type.row().array_of(count))});
      } else {
        const Operand flat = make({column.array->element(), {size()}});
        made.columns.push_back({flat, make({Scalar::I64, {count}})});
      }
    }
    return made;
  }

  Batch new_variables(ir::Context& context) const {
    return like([&] { return context.variable({Scalar::I64}); },
                [&](const ir::Type& type) { return context.variable(type); });
  }
};

Operand concatenated(ir::Builder& builder, Operand first, Operand second) {
  return builder.emit(ir::Concat{{first, second}},
                      first->type.row().array_of(builder.plus(first->size(), second->size())));
}

Batch joined(ir::Builder& builder, const Batch& first, const Batch& second) {
  Batch both{concatenated(builder, first.rows, second.rows)};
  for (std::size_t position = 0; position < first.columns.size(); ++position) {
    const Column& earlier = first.columns[position];
    const Column& later = second.columns[position];
    Column& column = both.columns.emplace_back(concatenated(builder, earlier.array, later.array));
    if (earlier.starts != nullptr) {
      const Operand moved = builder.map(second.rows->size(), [&](Operand row) {
        return Operands{builder.plus(builder.index(later.starts, {row}), earlier.array->size())};
      })[0];
      column.starts = concatenated(builder, earlier.starts, moved);
    }
  }
  return both;
}

/// Binds the variables to the columns of a batch that has each of the rows once, in any order.
void bind_in_order(Rows& rows, OperandSpan variables, Batch batch) {
  ir::Builder& builder = rows.builder;
  const auto by_row = [](Column& column) -> Operand& {
    return column.starts != nullptr ? column.starts : column.array;
  };
  ir::Soac scatter{rows.count, builder.context.variable({Scalar::I64})};
  for (Column& column : batch.columns) {
    scatter.outputs.push_back(
        scattering_into(builder, builder.blank(by_row(column)->type.row().array_of(rows.count))));
  }
  scatter.body = builder.body([&] {
    const Operand row = builder.index(batch.rows, {scatter.index});
    Operands written;
    for (Column& column : batch.columns) {
      written.push_back(write_row(builder, scatter.outputs[written.size()].parameters[0], row,
                                  builder.index(by_row(column), {scatter.index})));
    }
    return written;
  });
  const Operands ordered = variables.empty() ? Operands() : builder.soac(std::move(scatter));
  for (std::size_t position = 0; position < variables.size(); ++position) {
    by_row(batch.columns[position]) = ordered[position];
    rows.bind(variables[position], batch.columns[position]);
  }
}

/// Lists the rows in which the condition holds, and those in which it does not.
std::pair<Operand, Operand> split(Rows& rows, const std::function<Operand(Visit&)>& condition) {
  ir::Builder& builder = rows.builder;
  const Operand zero = builder.i64(0);
  const Operand one = builder.i64(1);
  const Operand nowhere = builder.i64(-1);
  const Operand flags = rows.map([&](Visit& visit) { return Operands{condition(visit)}; })[0];
  ir::Soac scatter{rows.count};
  for (const Operand size : {one, rows.count, rows.count}) {
    scatter.outputs.push_back(scattering_into(builder, builder.blank({Scalar::I64, {size}})));
  }
  const Operand row = scatter.index = builder.context.variable({Scalar::I64}, Name("row"));
  scatter.body = builder.body([&] {
    const Operand holds = builder.index(flags, {row});
    const Operand so_far = running_sum(builder, row, builder.convert(holds, Scalar::I64));
    const auto write = [&](std::size_t output, Operand place, Operand value) {
      return write_row(builder, scatter.outputs[output].parameters[0], place, value);
    };
    // Only the last row's place for the count is in range.
    return Operands{write(0, builder.minus(builder.plus(row, one), rows.count), so_far),
                    write(1, builder.select(holds, builder.minus(so_far, one), nowhere), row),
                    write(2, builder.select(holds, nowhere, builder.minus(row, so_far)), row)};
  });
  const Operands lists = builder.soac(std::move(scatter));
  const Operand count = builder.branch(
      builder.less(zero, rows.count), [&] { return Operands{builder.index(lists[0], {zero})}; },
      [&] { return Operands{zero}; })[0];
  return {builder.slice(lists[1], {{zero, count, one}}),
          builder.slice(lists[2], {{zero, builder.minus(rows.count, count), one}})};
}

/// The operands at the places where the statement's results are no accumulators.
Operands without_accumulators(const Lifting& lifting, const Statement& statement,
                              const Operands& operands) {
  Operands values;
  for (std::size_t position = 0; position < operands.size(); ++position) {
    if (!lifting.accumulators.is_version(statement.results[position])) {
      values.push_back(operands[position]);
    }
  }
  return values;
}

class LoopLifter {
 public:
  LoopLifter(Lifting& lifting, Rows& rows, const Statement& statement)
      : lifting_(lifting),
        rows_(rows),
        builder_(rows.builder),
        statement_(statement),
        loop_(*statement.as<ir::Loop>()),
        parameters_(values(loop_.parameters)) {}

  void lift() {
    const Batch all{rows_.map([](Visit& visit) { return Operands{visit.row}; })[0],
                    rows_.columns_of(values(loop_.initial), parameters_, false)};
    const Batch none = all.like([&] { return builder_.i64(0); },
                                [&](const ir::Type& type) { return builder_.blank(type); });
    const State first{builder_.i64(0), all, none, lifting_.accumulators.arrays};
    const State current = new_variables(first);
    ir::Loop host{current.operands(), first.operands()};
    host.condition = builder_.body(
        [&] { return Operands{builder_.less(builder_.i64(0), current.active.rows->size())}; });
    host.body = builder_.body([&] { return trip(current).operands(); });
    const State last = new_variables(first);
    builder_.bind(std::move(host), last.operands());
    lifting_.accumulators.arrays = last.accumulators;
    bind_in_order(rows_, values(statement_.results), last.finished);
  }

 private:
  struct State {
    Operand trips;
    Batch active;
    Batch finished;
    Operands accumulators;

    Operands operands() const {
      return ir::joined(ir::joined(Operands{trips}, active.operands()),
                        ir::joined(finished.operands(), accumulators));
    }
  };

  Operands values(const Operands& operands) const {
    return without_accumulators(lifting_, statement_, operands);
  }

  State new_variables(const State& model) const {
    ir::Context& context = builder_.context;
    return {context.variable({Scalar::I64}, Name("trips")), model.active.new_variables(context),
            model.finished.new_variables(context), context.variables_like(model.accumulators)};
  }

  /// The numbers among all the loop's rows of some of the active ones.
  Operand numbers_of(Rows& some, const Rows& active, const State& state) const {
    return some.map([&](Visit& visit) {
      return Operands{builder_.index(state.active.rows, {visit.among(active).row})};
    })[0];
  }

  Operand goes_on(Visit& visit) const {
    return loop_.index != nullptr ? builder_.less(visit.get(loop_.index), visit.get(loop_.bound))
                                  : visit.get(loop_.condition.results[0]);
  }

  /// Adds to the finished rows, which is a copy of them all, so only if there are more.
  Batch set_aside(const State& state, const Rows& active, Operand leaving) const {
    const auto add = [&] {
      Rows rows(active, leaving);
      const Batch more{numbers_of(rows, active, state),
                       rows.columns_of(parameters_, parameters_, true)};
      return joined(builder_, state.finished, more).operands();
    };
    const ir::If branch{builder_.less(builder_.i64(0), leaving->size()),
                        builder_.body(add),
                        {{}, state.finished.operands()}};
    const Batch finished = state.finished.new_variables(builder_.context);
    builder_.bind(branch, finished.operands());
    return finished;
  }

  State trip(const State& state) const {
    lifting_.accumulators.arrays = state.accumulators;
    Rows active(rows_, state.active.rows);
    for (std::size_t position = 0; position < parameters_.size(); ++position) {
      active.bind(parameters_[position], state.active.columns[position]);
    }
    if (loop_.index != nullptr) {
      active.bind_uniform(loop_.index, builder_.convert(state.trips, loop_.index->element()));
    }
    lift_body(lifting_, active, loop_.condition);
    const auto [staying, leaving] = split(active, [&](Visit& visit) { return goes_on(visit); });
    const Batch finished = set_aside(state, active, leaving);
    Rows rows(active, staying);
    lift_body(lifting_, rows, loop_.body);
    const Batch next{numbers_of(rows, active, state),
                     rows.columns_of(values(loop_.body.results), parameters_, false)};
    return {builder_.plus(state.trips, builder_.i64(1)), next, finished,
            lifting_.accumulators.arrays};
  }

  Lifting& lifting_;
  Rows& rows_;
  ir::Builder& builder_;
  const Statement& statement_;
  const ir::Loop& loop_;
  Operands parameters_;
};

}  // namespace

void lift_branch(Lifting& lifting, Rows& rows, const Statement& statement) {
  const ir::If& branch = *statement.as<ir::If>();
  const Operands results = without_accumulators(lifting, statement, statement.results);
  const auto lift_side = [&](const ir::Body& side, Operand chosen) {
    Rows some(rows, chosen);
    lift_body(lifting, some, side);
    return Batch{chosen, some.columns_of(without_accumulators(lifting, statement, side.results),
                                         results, true)};
  };
  const auto [agreeing, others] =
      split(rows, [&](Visit& visit) { return visit.get(branch.condition); });
  const Batch first = lift_side(branch.then_body, agreeing);
  const Batch second = lift_side(branch.else_body, others);
  bind_in_order(rows, results, joined(rows.builder, first, second));
}

void lift_loop(Lifting& lifting, Rows& rows, const Statement& statement) {
  LoopLifter(lifting, rows, statement).lift();
}

}  // namespace raido::schedule::gpu::lift
