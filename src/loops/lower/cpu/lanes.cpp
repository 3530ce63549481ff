#include "loops/lower/cpu/lanes.h"

#include <algorithm>

#include "loops/lower/folds.h"
#include "loops/lower/memory.h"
#include "schedule/cpu/lanes.h"

namespace raido::loops::cpu {
namespace {

/// The scalars among some values. A `unit` has none.
Expressions scalars_of(const Values& values) {
  Expressions scalars;
  for (const Value& value : values) {
    if (value.scalar) {
      scalars.push_back(value.scalar);
    }
  }
  return scalars;
}

/// Binds each variable that is no `unit` to a new one, and gives those.
Expressions bind_fresh(Lowering& lowering, OperandSpan variables) {
  Expressions fresh;
  for (const Operand variable : variables) {
    if (variable->element() != Scalar::Unit) {
      fresh.push_back(new_variable(Type::number(variable->element()), variable->hint.text()));
      lowering.bind(variable, Value::of(fresh.back()));
    }
  }
  return fresh;
}

Operator lower_operator(Lowering& lowering, const ir::Lambda& combine) {
  const OperandSpan parameters = combine.parameters;
  Operator made{bind_fresh(lowering, parameters.first(parameters.size() / 2)),
                bind_fresh(lowering, parameters.last(parameters.size() / 2))};
  made.body =
      lowering.builder.body([&] { made.results = scalars_of(lowering.evaluate(combine.body)); });
  return made;
}

/// One iteration of a loop whose neighbours may run beside it, in other lanes. Its arrays are
/// interleaved with theirs. All lanes share each buffer, so one goes by reference only where they
/// take the same path.
class Lane : public Processor {
 public:
  Lane(const Processor& outer, const ir::Statement& soac, Expression lane)
      : Processor(outer),
        outer_(outer),
        index_(soac.as<ir::Soac>()->index),
        accesses_(soac, lowering_.flow, lowering_.target.processor.widest_spacing),
        lane_(lane) {}

  bool take(const ir::Statement& statement) override {
    const auto* prefix = statement.as<ir::Prefix>();
    if (prefix != nullptr && prefix->index == index_) {
      scan(statement, *prefix);
    } else if (statement.is<ir::Call>()) {
      call_function(statement);
    } else if (statement.attributes.has(ir::Attributes::InTurn)) {
      in_turn([&] { lowering_.lower(statement); });
    } else {
      return false;
    }
    return true;
  }

  /// Lanes may combine together only where no two of them can have the same place.
  void accumulate(const ElementUpdate& update) override {
    const Value& place = update.places[0];
    if (update.operation.overwrites() || place.lane == lane_) {
      Processor::accumulate(update);
    } else {
      builder_.add(InTurn{place.is_array() ? Expression() : place.first(),
                          builder_.body([&] { Processor::accumulate(update); })});
    }
  }

  Value allocate(Scalar element, const Expressions& shape, std::string_view name,
                 bool escapes) override {
    Expression block;
    Value array = interleaved(
        allocate_buffer(buffer_of(element), shape, lane_count(), name, escapes, block), shape);
    array.block = block;
    return array;
  }

  bool may_build_in(const Value& place, bool /*is_updated*/) const override {
    return place.lane == lane_;
  }
  bool builds_ahead() const override { return false; }

  bool passes_by_reference(const ir::Statement& statement, Operand /*array*/) const override {
    const auto* branch = statement.as<ir::If>();
    return branch != nullptr ? !accesses_.varies(branch->condition)
                             : !accesses_.diverges(*statement.as<ir::Loop>());
  }

  bool counts_in_step(const ir::Loop& loop, Operand parameter) const override {
    return accesses_.diverges(loop) && !accesses_.varies(parameter);
  }

  Carrier new_carrier(Scalar element, const Expressions& shape, std::string_view name,
                      bool is_mutable) const override {
    Value view = interleaved(new_variable(buffer_of(element), name, is_mutable), shape);
    view.block = new_variable({Sort::Block}, "block", is_mutable);
    return {view, {view.block, view.buffer}};
  }

  bool is_carriable(const Value& array) const override {
    return array.lane == lane_ && array.offset == lane_ && array.is_dense(lane_count());
  }

  Expressions carried_parts(const Value& array, bool is_kept) const override {
    return {Processor::carried_parts(array, is_kept)[0], array.buffer};
  }

 private:
  static Type buffer_of(Scalar element) {
    return {.sort = Sort::Buffer, .element = element, .is_interleaved = true};
  }

  Value interleaved(Expression buffer, const Expressions& shape) const {
    Value view = Value::dense(buffer, lane_, shape, lane_count());
    view.lane = lane_;
    return view;
  }

  /// Runs `contents` as ordinary code of the processor's, for one lane after another.
  void in_turn(const Builder::Emit& contents) {
    const Temporarily alone(lowering_.site, &outer_);
    builder_.add(InTurn{{}, builder_.body([&] { lowering_.in_scope(contents); })});
  }

  void scan(const ir::Statement& statement, const ir::Prefix& prefix) {
    builder_.add(Scan{scalars_of(lowering_.carries.at(&statement)),
                      scalars_of(lowering_.values(prefix.values)),
                      lower_operator(lowering_, prefix.combiner.lambda),
                      bind_fresh(lowering_, statement.results)});
  }

  /// A function takes its arrays dense, so each lane that needs a copy makes its own.
  void call_function(const ir::Statement& statement) {
    const auto needs_copy = [&](const Value& argument) {
      return argument.is_array() && !outer_.is_carriable(argument);
    };
    const ir::Operands& arguments = statement.as<ir::Call>()->arguments;
    if (!accesses_.any_varies(arguments) &&
        std::ranges::none_of(lowering_.values(arguments), needs_copy)) {
      const Temporarily alone(lowering_.site, &outer_);
      lowering_.lower_plainly(statement);
      return;
    }
    Values results;
    for (const Operand result : statement.results) {
      const bool is_unit = result->element() == Scalar::Unit;
      results.push_back(is_unit ? Value()
                                : Value::of(builder_.declare(result->hint.text(),
                                                             Type::number(result->element()))));
    }
    in_turn([&] {
      lowering_.lower_plainly(statement);
      write_all(lowering_, results, lowering_.values(statement.results));
    });
    lowering_.bind(statement.results, results);
  }

  Processor outer_;
  Operand index_;
  schedule::Accesses accesses_;
  Expression lane_;
};

class LaneLoop {
 public:
  LaneLoop(Lowering& lowering, Processor& site, const Sweep& sweep)
      : lowering_(lowering),
        builder_(lowering.builder),
        sweep_(sweep),
        loop_{new_variable(intrinsics::i64, "i"), new_variable(intrinsics::i64, "lane"),
              sweep.begin, sweep.end},
        scalar_site_(site),
        lane_site_(site, *sweep.statement, loop_.lane) {}

  void lower() {
    for (const Sink& sink : sweep_.sinks) {
      open_reduction(sink);
    }
    const auto& statements = sweep_.soac().body.statements;
    const auto found = std::ranges::find_if(statements, &ir::Statement::is<ir::Interior>);
    const ir::Statement* test = found != statements.end() ? *found : nullptr;
    loop_.in_pairs = sweep_.soac().plan.in_pairs;
    loop_.body = lower_body(lane_site_, test, true);
    if (test != nullptr) {
      const ir::Interior& interior = *test->as<ir::Interior>();
      loop_.interior_begin = lowering_.scalar(interior.begin);
      loop_.interior_end = lowering_.scalar(interior.end);
      loop_.has_scalar_edges = interior.has_scalar_edges;
      loop_.edges = lower_body(interior.has_scalar_edges ? scalar_site_ : lane_site_, test, false);
    }
    builder_.add(std::move(loop_));
    for (const auto& [sink, partials] : row_partials_) {
      builder_.count(0, lane_count(), [&](Expression lane) {
        fold_into(lowering_, sink->output->combiner.lambda, sink->targets, of_lane(partials, lane));
      });
    }
  }

 private:
  static Values of_lane(Values arrays, Expression lane) {
    for (Value& array : arrays) {
      array.offset = lane;
    }
    return arrays;
  }

  /// A reduction of scalars is left to the vectoriser. One of rows gets a total for each lane here,
  /// if its operator allows that.
  void open_reduction(const Sink& sink) {
    const ir::Combiner& combiner = sink.output->combiner;
    if (sink.output->kind != ir::OutputKind::Reduce) {
      return;
    }
    const Values neutral = lowering_.values(combiner.neutral);
    if (!schedule::has_array(sink.output.values)) {
      const Temporarily in_lanes(lowering_.site, &lane_site_);
      reduction_numbers_[&sink] = loop_.reductions.size();
      loop_.reductions.push_back({scalars_of(sink.targets), scalars_of(neutral),
                                  lower_operator(lowering_, combiner.lambda),
                                  combiner.commutative});
    } else if (schedule::cpu::folds_rows_in_lanes(*sink.output.output)) {
      Values partials;
      for (const Value& row : neutral) {
        partials.push_back(lane_site_.allocate(row.element, row.shape, "partial", false));
      }
      Independent filling{new_variable(intrinsics::i64, "i"), new_variable(intrinsics::i64, "lane"),
                          0, lane_count()};
      filling.body =
          builder_.body([&] { write_all(lowering_, of_lane(partials, filling.index), neutral); });
      builder_.add(std::move(filling));
      row_partials_.emplace_back(&sink, partials);
    }
  }

  void reduce(const Sink& sink) {
    const ir::Lambda& combine = sink.output->combiner.lambda;
    Values given = lowering_.values(sink.output.values);
    const auto partials =
        std::ranges::find(row_partials_, &sink, &std::pair<const Sink*, Values>::first);
    if (reduction_numbers_.contains(&sink)) {
      builder_.add(Reduce{reduction_numbers_.at(&sink), scalars_of(given)});
    } else if (partials != row_partials_.end() && lowering_.site == &lane_site_) {
      for (Value& row : given) {
        row = carriable(lowering_, row);
      }
      fold_into(lowering_, combine, partials->second, given);
    } else {
      const Temporarily alone(lowering_.site, &scalar_site_);
      builder_.add(
          InTurn{{}, builder_.body([&] { fold_into(lowering_, combine, sink.targets, given); })});
    }
  }

  Body lower_body(Site& site, const ir::Statement* interior, bool is_inside) {
    const Temporarily current(lowering_.site, &site);
    Knowing knowing(lowering_);
    if (interior != nullptr) {
      knowing.add(interior, {Value::of(is_inside)});
    }
    return builder_.body([&] {
      lower_sweep_iteration(lowering_, sweep_, loop_.index,
                            [&](const Sink& sink) { reduce(sink); });
    });
  }

  Lowering& lowering_;
  Builder& builder_;
  const Sweep& sweep_;
  Independent loop_;
  Processor& scalar_site_;
  Lane lane_site_;
  std::map<const Sink*, std::size_t> reduction_numbers_;
  std::vector<std::pair<const Sink*, Values>> row_partials_;
};

}  // namespace

void lower_in_lanes(Lowering& lowering, Processor& site, const Sweep& sweep) {
  lowering.in_scope([&] { LaneLoop(lowering, site, sweep).lower(); });
}

}  // namespace raido::loops::cpu
