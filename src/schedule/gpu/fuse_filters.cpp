// The `fuse-filters` pass, which passes.h describes. The host must wait for a filter's count before
// it can launch anything over the kept rows, so this pass gives that work to kernels over all rows.
// It follows fusion, and takes only SOACs of scalar code. Those have no versions, so the thresholds
// of the other SOACs keep their numbers.

#include <algorithm>
#include <set>

#include "ir/soacs.h"
#include "optimise/analysis.h"
#include "schedule/gpu/nests.h"
#include "schedule/gpu/passes.h"

namespace raido::schedule::gpu {
namespace {

using ir::OutputKind;

/// Whether each iteration works on scalars alone, and may be moved or repeated.
bool is_scalar_work(const Statement& statement) {
  const auto is_other = [](const Statement& each) {
    if (const auto* write = each.as<ir::Accumulate>()) {
      return has_array(write->values);
    }
    const bool is_control = each.is<ir::If>() || each.is<ir::Loop>();
    return !is_control && has_array(each.results) && !is_repeatable(each);
  };
  const auto gives_rows = [](const ir::BoundOutput& output) {
    return output->kind != OutputKind::Accumulate && has_array(output.values);
  };
  const auto nests = [](const Statement& each) {
    return each.is<ir::Soac>() || each.is<ir::Call>();
  };
  const auto* soac = statement.as<ir::Soac>();
  return soac != nullptr && !ir::contains(soac->body, nests) &&
         !ir::contains(soac->body, is_other) && !optimise::is_pinned(statement, {}) &&
         std::ranges::none_of(ir::outputs_of(statement), gives_rows);
}

/// A filter among the outputs of a SOAC.
struct Filter {
  const Statement* statement;
  ir::BoundOutput output;

  /// The one that gives `count`. A SOAC may have several.
  static Filter of(const Statement& statement, Operand count) {
    const std::vector<ir::BoundOutput> outputs = ir::outputs_of(statement);
    const auto first_result = [](const ir::BoundOutput& output) { return output.results[0]; };
    return {&statement, *std::ranges::find(outputs, count, first_result)};
  }

  const ir::Soac& soac() const { return *statement->as<ir::Soac>(); }
  Operand count() const { return output.results[0]; }
  OperandSpan arrays() const { return output.results.subspan(1); }
  /// Gives the flag and then the values of the row at an index.
  ir::Lambda row() const {
    return {{soac().index}, ir::backward_slice(soac().body, ir::to_vector(output.values))};
  }

  /// Which of the arrays the statement reads at `index`, or -1.
  int array_read_by(const Statement& each, Operand index) const {
    const auto* read = each.as<ir::Index>();
    return read != nullptr && read->indices[0] == index ? ir::position_of(read->array, arrays())
                                                        : -1;
  }
};

/// The counts of the statement's filters, if this pass may change them.
Operands filter_counts(const Statement& statement) {
  Operands counts;
  if (statement.is<ir::Soac>()) {
    for (const ir::BoundOutput& output : ir::outputs_of(statement)) {
      if (output->kind == OutputKind::Filter) {
        counts.push_back(output.results[0]);
      }
    }
  }
  return counts.empty() || is_scalar_work(statement) ? counts : Operands();
}

/// Whether the statement is a SOAC over the kept rows that could as well meet them among the
/// dropped ones: it reads its own row alone, and never asks where that is. It must also be light,
/// since the threads of dropped rows stand idle meanwhile.
bool takes_rows_anywhere(const Statement& statement, const Filter& filter) {
  if (!is_scalar_work(statement) ||
      statement.attributes.flags != filter.statement->attributes.flags) {
    return false;
  }
  const ir::Soac& soac = *statement.as<ir::Soac>();
  struct Counter : ir::Visitor {
    Operands sought;
    int count = 0;
    void use(Operand operand) override { count += ir::position_of(operand, sought) >= 0 ? 1 : 0; }
  } uses;
  uses.sought = ir::joined(Operands{soac.index}, filter.arrays());
  ir::visit_children(statement, uses);
  ir::for_each_statement(soac.body, [&](const Statement& each) {
    // Such a read uses one of the arrays, and the index.
    uses.count -= filter.array_read_by(each, soac.index) >= 0 ? 2 : 0;
  });
  return uses.count == 0 && soac.width == filter.count() && !ir::is_stream(soac) &&
         !has_loops(soac.body);
}

/// Copies the body of a filter's reader, with the values of a row in place of its reads.
class RowForwarder : public ir::Rewriter {
 public:
  RowForwarder(ir::Builder& builder, const Filter& filter, Operand index, OperandSpan values)
      : Rewriter(builder), filter_(filter), index_(index), values_(values) {}
  using Rewriter::rewrite;

  void rewrite(const Statement& statement) override {
    const int array = filter_.array_read_by(statement, index_);
    if (array < 0) {
      Rewriter::rewrite(statement);
      return;
    }
    substitute(statement.result(), builder.alias(values_[array], statement.result()->type));
  }

 private:
  const Filter& filter_;
  Operand index_;
  OperandSpan values_;
};

/// Whether the SOAC may be given iterations that have no effect, by one branch around its body. A
/// filter's kernel finds the flags ahead of the rest, so their branch must write to no accumulator.
bool can_idle(const ir::Soac& soac) {
  const auto has = [&](OutputKind kind) {
    return std::ranges::count(soac.outputs, kind, &ir::Output::kind) != 0;
  };
  return !has(OutputKind::Collect) && !(has(OutputKind::Filter) && has(OutputKind::Accumulate));
}

/// What the SOAC's body must give for an iteration to have no effect.
Operands idle_values(ir::Builder& builder, const Statement& soac) {
  Operands values;
  for (const ir::BoundOutput& output : ir::outputs_of(soac)) {
    if (output->kind == OutputKind::Reduce) {
      ir::append(values, output->combiner.neutral);
    } else if (output->kind == OutputKind::Accumulate) {
      ir::append(values, output->parameters);
    } else {
      // A filter's flag is then false.
      for (const Operand value : output.values) {
        values.push_back(builder.zeros(value->type));
      }
    }
  }
  return values;
}

/// Emits the reader's iteration for a `row` of the filter's input: a flag, and then the values.
Operands run_if_kept(ir::Builder& builder, const Statement& reader, const Filter& filter,
                     OperandSpan row) {
  const ir::Soac& soac = *reader.as<ir::Soac>();
  const ir::Under under(builder, ir::Provenance{.location = reader.location});
  RowForwarder forwarder(builder, filter, soac.index, row.subspan(1));
  return builder.branch(
      row[0], [&] { return forwarder.inline_body(soac.body); },
      [&] { return idle_values(builder, reader); });
}

/// The operands, with `more` after the `part` of them.
Operands inserted_after(OperandSpan part, const Operands& operands, const Operands& more) {
  Operands all = operands;
  all.insert(all.begin() + (part.data() - operands.data()) + std::ssize(part), more.begin(),
             more.end());
  return all;
}

/// The provenance of `statement`, with the certificates of `other` too.
ir::Provenance also_after(const Statement& statement, const Statement& other) {
  ir::Provenance provenance = statement;
  for (const Operand certificate : other.certificates) {
    if (ir::position_of(certificate, provenance.certificates) < 0) {
      provenance.certificates.push_back(certificate);
    }
  }
  return provenance;
}

/// The statements of one of the host's bodies, and which of them use each variable.
class Uses {
 public:
  explicit Uses(const ir::Body& body) : end_(body.statements.size()) {
    for (std::size_t position = 0; position < end_; ++position) {
      for (const Operand used : ir::free_variables(*body.statements[position])) {
        users_[used].push_back(position);
      }
      for (const Operand result : body.statements[position]->results) {
        binders_[result] = position;
      }
    }
    for (const Operand result : body.results) {
      users_[result].push_back(end_);
    }
  }

  /// The positions of the statements that use any of the variables, in order. The body's results
  /// count as one more statement.
  std::vector<std::size_t> users(OperandSpan variables) const {
    std::set<std::size_t> positions;
    for (const Operand variable : variables) {
      if (const auto found = users_.find(variable); found != users_.end()) {
        positions.insert(found->second.begin(), found->second.end());
      }
    }
    return {positions.begin(), positions.end()};
  }

  bool is_bound_before(Operand variable, std::size_t position) const {
    const auto found = binders_.find(variable);
    return found == binders_.end() || found->second < position;
  }

 private:
  std::size_t end_;
  ir::OperandMap<std::vector<std::size_t>> users_;
  ir::OperandMap<std::size_t> binders_;
};

int bytes_in_row(OperandSpan arrays) {
  int bytes = 0;
  for (const Operand array : arrays) {
    bytes += size_in_bytes(array->element());
  }
  return bytes;
}

/// Whether the SOAC goes through an array of its own width, so that more of those would need memory
/// only in proportion to what the program has already.
bool has_stored_input(const ir::Soac& soac) {
  return std::ranges::any_of(soac.body.statements, [&](const Statement* each) {
    const auto* read = each->as<ir::Index>();
    return read != nullptr && read->indices[0] == soac.index && read->array->size() == soac.width;
  });
}

/// Fuses the filters of one of the host's bodies. Until `finish`, statements keep their places.
class BodyFuser {
 public:
  BodyFuser(const ir::Body& body, const ir::Ownership& ownership, Workspace& workspace)
      : original_(body),
        statements_(body.statements),
        uses_(body),
        ownership_(ownership),
        workspace_(workspace) {}

  /// Has the filter at `position` compute each map of its rows that it can.
  void absorb_maps(std::size_t position, Operand count) {
    const Filter filter = Filter::of(*statements_[position], count);
    // Wider rows would sooner outgrow the filter's room, and make it run twice.
    int spare_bytes = bytes_in_row(filter.arrays());
    for (const std::size_t reader : uses_.users(filter.arrays())) {
      if (is_light_reader(reader, filter) &&
          can_move_into(*statements_[reader], filter, position) &&
          bytes_in_row(statements_[reader]->results) <= spare_bytes) {
        spare_bytes -= bytes_in_row(statements_[reader]->results);
        statements_[position] =
            absorb(Filter::of(*statements_[position], count), *statements_[reader]);
        note_fusion(*std::exchange(statements_[reader], nullptr));
      }
    }
  }

  /// Runs the readers of the filter at `position` over all its input, if they are all that needs
  /// its arrays. The removal of dead code then deletes the filter, or leaves a count in its place.
  void dissolve(std::size_t position, Operand count) {
    // Each reader is one more pass over all the input.
    constexpr std::size_t most_readers = 3;
    const Filter filter = Filter::of(*statements_[position], count);
    const std::vector<std::size_t> readers = uses_.users(filter.arrays());
    const auto can_take_all_rows = [&](std::size_t reader) {
      return is_light_reader(reader, filter) && can_idle(*statements_[reader]->as<ir::Soac>());
    };
    if (readers.empty() || readers.size() > most_readers ||
        !std::ranges::all_of(readers, can_take_all_rows)) {
      return;
    }
    const bool recomputes = can_recompute(filter, position, readers);
    if (!recomputes && !has_stored_input(filter.soac())) {
      return;
    }
    const ir::Lambda row = recomputes ? filter.row() : store_rows(filter, position);
    for (const std::size_t reader : readers) {
      statements_[reader] = widen(*statements_[reader], filter, row);
    }
    note_fusion(*filter.statement);
  }

  ir::Body finish() {
    std::erase(statements_, nullptr);
    return {statements_, original_.results};
  }

 private:
  bool is_light_reader(std::size_t position, const Filter& filter) const {
    return position < statements_.size() && statements_[position] != nullptr &&
           takes_rows_anywhere(*statements_[position], filter);
  }

  void note_fusion(const Statement& producer) {
    workspace_.remarks.push_back({producer.location, "fused, so that the host need not wait"});
    workspace_.count("fuse-filter");
  }

  /// Whether the statement is a map that needs only the filter's rows, and what came before them.
  bool can_move_into(const Statement& statement, const Filter& filter, std::size_t position) const {
    const ir::Soac& soac = *statement.as<ir::Soac>();
    const auto is_ready = [&](Operand used) {
      return uses_.is_bound_before(used, position) || ir::position_of(used, filter.arrays()) >= 0;
    };
    return ir::is_map(soac) && std::ranges::all_of(statement.certificates, is_ready) &&
           std::ranges::all_of(ir::free_variables(soac.body, Operands{soac.index}), is_ready);
  }

  /// The filter's statement, with the map's results as more of the filter's.
  const Statement* absorb(const Filter& filter, const Statement& map) {
    const ir::BoundOutput& output = filter.output;
    ir::Builder builder(workspace_.context);
    ir::Soac soac = filter.soac();
    soac.outputs[output.output - filter.soac().outputs.data()].count +=
        static_cast<int>(map.results.size());
    soac.body = builder.body([&] {
      builder.splice(filter.soac().body);
      return inserted_after(output.values, filter.soac().body.results,
                            run_if_kept(builder, map, filter, output.values));
    });
    return workspace_.context.statement(
        std::move(soac), inserted_after(output.results, filter.statement->results, map.results),
        also_after(*filter.statement, map));
  }

  /// Whether the readers may each compute the filter's rows for themselves.
  bool can_recompute(const Filter& filter, std::size_t position,
                     const std::vector<std::size_t>& readers) const {
    constexpr std::size_t farthest = 600;  // This keeps the pass linear.
    constexpr int most_repeated_statements = 60;
    const ir::Lambda row = filter.row();
    const auto has_state = [](const Statement& each) {
      return each.is<ir::Prefix>() || each.is<ir::Accumulate>();
    };
    const bool only_moves = readers.size() == 1 && filter.soac().outputs.size() == 1 &&
                            uses_.users(Operands{filter.count()}) == readers;
    const bool is_cheap = !has_loops(row.body) && ir::size_of(row.body) <= most_repeated_statements;
    if (ir::contains(row.body, has_state) || !(only_moves || is_cheap) ||
        readers.back() - position > farthest) {
      return false;
    }
    const Operands inputs = ir::free_variables(row.body, row.parameters);
    for (std::size_t later = position; later <= readers.back(); ++later) {
      for (const Operand consumed : ownership_.consumed_by(*original_.statements[later])) {
        const auto is_lost = [&](Operand input) { return ownership_.may_alias(input, consumed); };
        if (std::ranges::any_of(inputs, is_lost)) {
          return false;
        }
      }
    }
    return true;
  }

  /// Has the filter's statement also collect the flag and values of every row. Gives the function
  /// that reads them back.
  ir::Lambda store_rows(const Filter& filter, std::size_t position) {
    ir::Context& context = workspace_.context;
    ir::Soac soac = filter.soac();
    Operands arrays;
    for (const Operand value : filter.output.values) {
      soac.outputs.emplace_back();
      soac.body.results.push_back(value);
      arrays.push_back(context.variable(value->type.array_of(soac.width)));
    }
    statements_[position] = context.statement(
        std::move(soac), ir::joined(filter.statement->results, arrays), *filter.statement);
    ir::Builder builder(context);
    const Operand index = context.variable({Scalar::I64});
    return {{index}, builder.body([&] { return ir::rows_of(builder, arrays, index); })};
  }

  /// The reader, over all of the filter's input.
  const Statement* widen(const Statement& reader, const Filter& filter, const ir::Lambda& row) {
    ir::Builder builder(workspace_.context);
    ir::Soac soac = *reader.as<ir::Soac>();
    soac.width = filter.soac().width;
    soac.body = builder.body([&] {
      return run_if_kept(builder, reader, filter, ir::apply(builder, row, Operands{soac.index}));
    });
    return workspace_.context.statement(std::move(soac), reader.results,
                                        also_after(reader, *filter.statement));
  }

  const ir::Body& original_;  ///< `uses_` and `ownership_` know these statements.
  Statements statements_;     ///< Null where one has been removed.
  Uses uses_;
  const ir::Ownership& ownership_;
  Workspace& workspace_;
};

using Step = void (BodyFuser::*)(std::size_t position, Operand count);

/// Takes the step at each filter that the host would start.
ir::Body take_step(const ir::Body& body, Step step, const ir::Ownership& ownership,
                   Workspace& workspace) {
  std::optional<BodyFuser> fuser;
  for (std::size_t position = 0; position < body.statements.size(); ++position) {
    for (const Operand count : filter_counts(*body.statements[position])) {
      if (!fuser) {
        fuser.emplace(body, ownership, workspace);
      }
      std::invoke(step, *fuser, position, count);
    }
  }
  ir::Body fused = fuser ? fuser->finish() : body;
  for (const Statement*& statement : fused.statements) {
    if (statement->is<ir::If>() || statement->is<ir::Loop>()) {
      statement = ir::with_bodies(workspace.context, *statement, [&](const ir::Body& inner) {
        return take_step(inner, step, ownership, workspace);
      });
    }
  }
  return fused;
}

}  // namespace

ir::Program fuse_filters(const ir::Program& program, Workspace& workspace) {
  ir::Program current = program;
  for (const Step step : {&BodyFuser::absorb_maps, &BodyFuser::dissolve}) {
    const int before = workspace.total_fired;
    const ir::Ownership ownership(current);
    ir::Program fused = optimise::map_bodies(
        current, [&](const ir::Body& body) { return take_step(body, step, ownership, workspace); });
    if (workspace.total_fired != before) {
      fused = optimise::remove_dead_code(fused, workspace);
    }
    current = std::move(fused);
  }
  return current;
}

}  // namespace raido::schedule::gpu
