// Lifts a SOAC, as one flat SOAC over the iterations of all the rows. Each of its outputs becomes:
//
//     arrays of scalars   =>   the same, which are the packed column
//     arrays of arrays    =>   a concatenation of all the elements
//     a reduction         =>   a scan that restarts at each row, and writes the row's last total
//     a filter            =>   a scatter to the places that a scan finds, and a sum for each row
//     an accumulator      =>   the same, if all rows share it, and otherwise a copy of its column

#include <algorithm>

#include "ir/soacs.h"
#include "schedule/gpu/lift/iteration.h"
#include "schedule/gpu/lift/lifter.h"

namespace raido::schedule::gpu::lift {
namespace {

using ir::Op;
using ir::OutputKind;

class SoacLifter {
 public:
  SoacLifter(Lifting& lifting, Rows& rows, const Statement& statement)
      : lifting_(lifting),
        rows_(rows),
        builder_(rows.builder),
        statement_(statement),
        inner_(*statement.as<ir::Soac>()),
        segments_(rows.segments({inner_.width})),
        flat_{segments_.total},
        loan_(builder_, lifting.accumulators, ir::free_variables(statement), flat_) {}

  void lift() {
    for (const ir::BoundOutput& output : ir::outputs_of(statement_)) {
      plan(output);
    }
    flat_.index = builder_.context.variable({Scalar::I64}, Name("position"));
    flat_.body = builder_.body([&] { return emit_iteration(); });
    const ir::Body whole = builder_.body([&] { return builder_.soac(std::move(flat_)); });
    const Operands all = loan_.end(lifting_.emit(*whole.statements.back()));
    OperandSpan rest = all;
    for (const Piece& piece : pieces_) {
      piece.bind(rest.first(piece.result_count));
      rest = rest.subspan(piece.result_count);
    }
  }

 private:
  /// What the code of the flat SOAC's body has at hand.
  struct Place {
    Visit& visit;
    Iteration& iteration;
  };

  /// An output of the flat SOAC.
  struct Piece {
    int result_count;
    std::function<Operands(const Place&)> give;
    std::function<void(OperandSpan results)> bind;
  };

  void add(const ir::Output& output, std::function<Operands(const Place&)> give,
           std::function<void(OperandSpan)> bind) {
    flat_.outputs.push_back(output);
    pieces_.push_back({output.result_count(), std::move(give), std::move(bind)});
  }

  void plan(const ir::BoundOutput& output) {
    switch (output->kind) {
      case OutputKind::Collect: plan_collection(output.values[0], output.results[0]); break;
      case OutputKind::Reduce:
        plan_reduction(output->combiner, output.results, [values = output.values](const Place& at) {
          return at.iteration.lookup(values);
        });
        break;
      case OutputKind::Filter: plan_filter(output); break;
      case OutputKind::Concatenate: plan_concatenation(output); break;
      case OutputKind::Accumulate: plan_accumulator(output); break;
    }
  }

  /// The column of `result` is the arrays that `part` gives, end to end.
  void plan_parts(Operand result, const std::function<Operand(const Place&)>& part) {
    add(
        {OutputKind::Concatenate},
        [=, this](const Place& at) { return Operands{flattened(builder_, part(at))}; },
        [=, this](OperandSpan arrays) { rows_.bind_packed(result, arrays[1]); });
  }

  void plan_collection(Operand value, Operand result) {
    if (!is_small(result->type.row())) {
      plan_parts(result, [=](const Place& at) { return at.iteration.lookup(value); });
      return;
    }
    const auto give = [=, this](const Place& at) {
      return Operands{builder_.alias(at.iteration.lookup(value), result->type.row())};
    };
    add({}, give, [=, this](OperandSpan arrays) {
      rows_.bind_packed(result, flattened(builder_, arrays[0]));
    });
  }

  /// A row without iterations keeps the neutral element.
  void plan_reduction(const ir::Combiner& combiner, OperandSpan results,
                      const std::function<Operands(const Place&)>& values) {
    ir::Output output{.kind = OutputKind::Accumulate, .count = static_cast<int>(results.size())};
    output.initial = rows_.map([&](Visit& visit) { return visit.get(combiner.neutral); });
    output.parameters = builder_.context.variables_like(output.initial);
    output.depth = 1;
    const auto give = [=, this](const Place& at) {
      const Operand is_last = builder_.equal(builder_.plus(flat_.index, builder_.i64(1)),
                                             builder_.index(segments_.ends, {at.visit.row}));
      const ir::Accumulate write{output.parameters,
                                 {builder_.select(is_last, at.visit.row, builder_.i64(-1))},
                                 at.iteration.scan(combiner, values(at))};
      return builder_.bind(write, builder_.context.variables_like(output.parameters));
    };
    add(output, give, [=, this](OperandSpan arrays) {
      for (std::size_t position = 0; position < results.size(); ++position) {
        rows_.bind(results[position], {arrays[position]});
      }
    });
  }

  /// The size that an output gives first is the sum of a number from each iteration.
  void plan_size(const ir::BoundOutput& output, const std::function<Operand(const Place&)>& term) {
    plan_reduction(ir::combiner_of(builder_, Op::Add, builder_.i64(0)), output.results.first(1),
                   [=](const Place& at) { return Operands{term(at)}; });
  }

  void plan_concatenation(const ir::BoundOutput& output) {
    const OperandSpan values = output.values;
    plan_size(output, [=](const Place& at) { return at.iteration.lookup(values[0])->size(); });
    for (std::size_t position = 0; position < values.size(); ++position) {
      plan_parts(output.results[position + 1],
                 [=](const Place& at) { return at.iteration.lookup(values[position]); });
    }
  }

  void plan_filter(const ir::BoundOutput& output) {
    const auto kept = [this, keeps = output.values[0]](const Place& at) {
      return builder_.convert(at.iteration.lookup(keeps), Scalar::I64);
    };
    plan_size(output, kept);
    for (std::size_t position = 1; position < output.values.size(); ++position) {
      const Operand value = output.values[position];
      if (!value->is_array()) {
        plan_kept_scalars(output.values[0], value, output.results[position]);
        continue;
      }
      plan_parts(output.results[position], [=, this](const Place& at) {
        const Operand array = at.iteration.lookup(value);
        const Operand count = builder_.times(kept(at), array->size());
        return builder_.slice(array, {{builder_.i64(0), count, builder_.i64(1)}});
      });
    }
  }

  /// There is room for every iteration's value, so the host need not wait for the count.
  void plan_kept_scalars(Operand keeps, Operand value, Operand result) {
    const ir::Output output =
        scattering_into(builder_, builder_.blank({value->element(), {segments_.total}}));
    const auto give = [=, this](const Place& at) {
      Operand& place = kept_places_[keeps];
      if (place == nullptr) {
        const Operand flag = at.iteration.lookup(keeps);
        const Operand count =
            running_sum(builder_, flat_.index, builder_.convert(flag, Scalar::I64));
        place = builder_.minus(builder_.select(flag, count, builder_.i64(0)), builder_.i64(1));
      }
      return Operands{write_row(builder_, output.parameters[0], place, at.iteration.lookup(value))};
    };
    add(output, give, [=, this](OperandSpan arrays) { rows_.bind_packed(result, arrays[0]); });
  }

  void plan_accumulator(const ir::BoundOutput& output) {
    if (lifting_.accumulators.is_version(output->initial[0])) {
      shared_.push_back(output);
      return;
    }
    ir::Output flat{.kind = OutputKind::Accumulate,
                    .count = output->count,
                    .combiner = ir::clone(builder_.context, output->combiner),
                    .depth = 1};
    Operands starts;
    for (std::size_t position = 0; position < output->initial.size(); ++position) {
      const Column column = rows_.copy_of(output->initial[position]);
      flat.initial.push_back(column.array);
      flat.parameters.push_back(builder_.context.variable_like(column.array));
      starts.push_back(column.starts);
      owned_.push_back({output->parameters[position], flat.parameters.back(), column.starts});
    }
    add(
        flat, [=](const Place& at) { return at.iteration.lookup(output.values); },
        [=, this](OperandSpan arrays) {
          for (std::size_t position = 0; position < arrays.size(); ++position) {
            rows_.bind(output.results[position], {arrays[position], starts[position], true});
          }
        });
  }

  Operands emit_iteration() {
    Visit visit(rows_, segments_.at(builder_, flat_.index));
    const Operand index = builder_.minus(flat_.index, segments_.start(builder_, visit.row));
    Iteration iteration(rows_, visit, inner_, flat_.index, index);
    for (const Operand input : ir::free_variables(statement_)) {
      if (!lifting_.accumulators.is_version(input)) {
        iteration.substitute(input, visit.get(input));
      }
    }
    for (const ir::BoundOutput& output : shared_) {
      for (const Operand parameter : output->parameters) {
        iteration.substitute(parameter, loan_.version_for(parameter));
      }
    }
    for (const Owned& each : owned_) {
      iteration.redirect(each.parameter, each.flat, builder_.index(each.starts, {visit.row}));
    }
    iteration.inline_body(inner_.body);
    for (const ir::BoundOutput& output : shared_) {
      for (const Operand value : output.values) {
        loan_.version_for(value) = iteration.lookup(value);
      }
    }
    Operands results = loan_.results();
    for (const Piece& piece : pieces_) {
      ir::append(results, piece.give({visit, iteration}));
    }
    return results;
  }

  /// An accumulator that each row has for itself.
  struct Owned {
    Operand parameter;
    Operand flat;
    Operand starts;
  };

  Lifting& lifting_;
  Rows& rows_;
  ir::Builder& builder_;
  const Statement& statement_;
  const ir::Soac& inner_;
  Segments segments_;
  ir::Soac flat_;
  Loan loan_;
  std::vector<Piece> pieces_;
  std::vector<ir::BoundOutput> shared_;
  std::vector<Owned> owned_;
  ir::OperandMap<Operand> kept_places_;  ///< By a filter's condition.
};

}  // namespace

void lift_soac(Lifting& lifting, Rows& rows, const Statement& statement) {
  SoacLifter(lifting, rows, statement).lift();
}

}  // namespace raido::schedule::gpu::lift
