// Dead code removal: marks what the entry points' results depend on, and sweeps away the rest,
// including the functions and globals that nothing reaches.
//
//     let (a, b) = loop (x, y) = (0, 1)             let a = loop x = 0
//                  for i < n do (x + i, y * 2)  =>          for i < n do x + i
//     in a                                          in a
//
// Marking goes variable by variable, not statement by statement. So loop state that only feeds
// itself goes too, however deeply the loops are nested. A check or a trace survives only if
// something live needs its certificate.

#include <algorithm>

#include "optimise/analysis.h"
#include "optimise/passes.h"

namespace raido::optimise {
namespace {

using ir::OutputKind;

/// The mark phase: finds the variables and functions that the entry points need.
class Liveness : ir::Visitor {
 public:
  explicit Liveness(const ir::Program& program) : table_(program.function_table()) {
    ir::for_each_statement(program, [&](const Statement& statement) {
      if (const auto* loop = statement.as<ir::Loop>()) {
        for (std::size_t position = 0; position < loop->parameters.size(); ++position) {
          stands_for_[loop->parameters[position]] = statement.results[position];
        }
      } else if (statement.is<ir::Soac>()) {
        for (const ir::BoundOutput& output : ir::outputs_of(statement)) {
          for (std::size_t position = 0; position < output->parameters.size(); ++position) {
            stands_for_[output->parameters[position]] = output.results[position];
          }
          const Operands& operands = output->combiner.lambda.parameters;
          for (std::size_t position = 0; position < operands.size(); ++position) {
            stands_for_[operands[position]] = output.results[position % output.results.size()];
          }
        }
      }
    });
    for (const ir::EntryPoint& entry : program.entry_points) {
      reach(entry.function);
    }
    while (!pending_.empty()) {
      const Operand variable = pending_.back();
      pending_.pop_back();
      follow(variable);
    }
  }

  bool is_live(Operand variable) const { return live_.contains(variable); }
  bool is_reached(Name function) const { return reached_.contains(function); }

 private:
  void use(Operand operand) override {
    if (!operand->is_constant() && live_.insert(operand).second) {
      pending_.push_back(operand);
    }
  }

  void use(OperandSpan operands) {
    for (const Operand operand : operands) {
      use(operand);
    }
  }

  void bind(Operand variable) override { use(variable); }
  void body(const ir::Body& body) override { use(body.results); }

  void use(const ir::Combiner& combiner) {
    use(combiner.neutral);
    use(combiner.lambda.parameters);
    use(combiner.lambda.body.results);
  }

  /// Marks a function as called. Its signature never changes, so all of that is live.
  void reach(Name name) {
    if (reached_.insert(name).second) {
      const ir::Function& function = *table_.at(name);
      use(function.parameters);
      use(function.results);
      use(function.body.results);
    }
  }

  /// Marks what a live variable needs. A result of a branch, loop or SOAC needs only its own part
  /// of the statement; any other result needs the whole statement.
  void follow(Operand variable) {
    use(variable->type.shape);
    if (variable->definition == nullptr) {
      if (const auto result = stands_for_.find(variable); result != stands_for_.end()) {
        use(result->second);
      }
      return;
    }
    const Statement& statement = *variable->definition;
    const int position = ir::position_of(variable, statement.results);
    use(statement.certificates);
    if (const auto* branch = statement.as<ir::If>()) {
      use(Operands{branch->condition, branch->then_body.results[position],
                   branch->else_body.results[position]});
    } else if (const auto* gpu = statement.as<ir::GpuBody>()) {
      use(gpu->body.results[position]);
    } else if (const auto* loop = statement.as<ir::Loop>()) {
      use(Operands{loop->parameters[position], loop->initial[position],
                   loop->body.results[position],
                   loop->index != nullptr ? loop->bound : loop->condition.results[0]});
    } else if (const auto* soac = statement.as<ir::Soac>()) {
      use(soac->width);
      for (const Operand* operand : soac->plan.operands()) {
        use(*operand != nullptr ? *operand : soac->width);
      }
      for (const ir::BoundOutput& output : ir::outputs_of(statement)) {
        follow_output(output, ir::position_of(variable, output.results));
      }
    } else if (visited_.insert(&statement).second) {
      ir::visit_children(statement, *this);
      if (const auto* call = statement.as<ir::Call>()) {
        reach(call->function);
      }
    }
  }

  /// Marks what result `position` of a SOAC's output needs; -1 means that the result belongs to
  /// another output. The arrays of a filter can live apart from each other, and so can the values
  /// of a reduction if its operator does not mix them.
  void follow_output(const ir::BoundOutput& output, int position) {
    if (position >= 0 && output->kind == OutputKind::Filter) {
      use(Operands{output.results[0], output.values[0], output.values[position]});
    } else if (position >= 0 && output->kind == OutputKind::Reduce) {
      const ir::Combiner& combiner = output->combiner;
      use(Operands{output.values[position], combiner.neutral[position],
                   combiner.lambda.body.results[position], combiner.lambda.parameters[position],
                   combiner.lambda.parameters[position + output->count]});
    } else if (position >= 0) {
      use(output.results);
      use(output.values);
      use(output->parameters);
      use(output->initial);
      use(output->combiner);
    }
  }

  ir::FunctionTable table_;
  ir::OperandMap<Operand> stands_for_;  ///< Maps a parameter of a loop or SOAC to its result.
  ir::OperandSet live_;
  Operands pending_;
  std::unordered_set<const Statement*> visited_;
  std::unordered_set<Name> reached_;
};

/// The sweep phase: rebuilds bodies without the statements and results that are dead.
class Sweeper {
 public:
  Sweeper(const Liveness& liveness, Workspace& workspace)
      : liveness_(liveness), workspace_(workspace) {}

  ir::Body sweep(const ir::Body& body) {
    ir::Body kept{{}, body.results};
    for (const Statement* statement : body.statements) {
      const Operands results = live_of(statement->results, statement->results);
      if (results.empty()) {
        continue;
      }
      statement = ir::with_bodies(workspace_.context, *statement,
                                  [&](const ir::Body& inner) { return sweep(inner); });
      if (results.size() != statement->results.size()) {
        workspace_.count("remove-dead-results");
        statement = shrink(*statement, results);
      }
      kept.statements.push_back(statement);
    }
    return kept;
  }

 private:
  /// Keeps `operands[i]` for each `i` at which `results[i]` is live.
  Operands live_of(OperandSpan operands, OperandSpan results) const {
    Operands kept;
    for (std::size_t position = 0; position < operands.size(); ++position) {
      if (liveness_.is_live(results[position])) {
        kept.push_back(operands[position]);
      }
    }
    return kept;
  }

  /// Rebuilds a branch, loop or SOAC so that it gives only `results`, which are its live ones.
  const Statement* shrink(const Statement& statement, const Operands& results) {
    const auto keep = [&](Operands& operands) { operands = live_of(operands, statement.results); };
    if (statement.is<ir::If>()) {
      ir::If branch = *statement.as<ir::If>();
      keep(branch.then_body.results);
      keep(branch.else_body.results);
      return workspace_.context.statement(std::move(branch), results, statement);
    }
    if (statement.is<ir::GpuBody>()) {
      ir::GpuBody gpu = *statement.as<ir::GpuBody>();
      keep(gpu.body.results);
      return workspace_.context.statement(std::move(gpu), results, statement);
    }
    if (statement.is<ir::Loop>()) {
      ir::Loop loop = *statement.as<ir::Loop>();
      keep(loop.parameters);
      keep(loop.initial);
      keep(loop.body.results);
      return workspace_.context.statement(std::move(loop), results, statement);
    }
    const ir::Soac& old = *statement.as<ir::Soac>();
    ir::Soac soac{old.width, old.index, {old.body.statements}, {}, old.schedule, old.plan};
    for (const ir::BoundOutput& output : ir::outputs_of(statement)) {
      if (live_of(output.results, output.results).empty()) {
        continue;
      }
      const Operands values = live_of(output.values, output.results);
      ir::append(soac.body.results, values);
      soac.outputs.push_back(*output.output);
      soac.outputs.back().count -= static_cast<int>(output.values.size() - values.size());
      if (soac.outputs.back().count == 0) {
        count_instead(soac);
      } else if (output->kind == OutputKind::Reduce) {
        shrink(soac.outputs.back().combiner, output.results);
      }
    }
    return workspace_.context.statement(std::move(soac), results, statement);
  }

  void shrink(ir::Combiner& combiner, OperandSpan results) const {
    combiner.neutral = live_of(combiner.neutral, results);
    combiner.lambda.body.results = live_of(combiner.lambda.body.results, results);
    combiner.lambda.parameters = live_of(combiner.lambda.parameters, ir::joined(results, results));
  }

  /// Turns the SOAC's last output, a filter of which only the size is live, into a count of the
  /// iterations that said true.
  void count_instead(ir::Soac& soac) {
    ir::Builder builder(workspace_.context);
    const ir::Body count = builder.body(
        [&] { return Operands{builder.convert(soac.body.results.back(), Scalar::I64)}; });
    soac.body.results.back() = count.results[0];
    soac.body.statements.insert(soac.body.statements.end(), count.statements.begin(),
                                count.statements.end());
    soac.outputs.back() = {
        OutputKind::Reduce,
        1,
        {builder.binary_lambda(ir::Op::Add, Scalar::I64), {builder.i64(0)}, true}};
  }

  const Liveness& liveness_;
  Workspace& workspace_;
};

}  // namespace

ir::Program remove_dead_code(const ir::Program& program, Workspace& workspace) {
  const Liveness liveness(program);
  Sweeper sweeper(liveness, workspace);
  ir::Program result{sweeper.sweep(program.constants), {}, program.entry_points};
  std::erase_if(result.constants.results,
                [&](Operand global) { return !liveness.is_live(global); });
  for (const ir::Function& function : program.functions) {
    if (liveness.is_reached(function.name)) {
      result.functions.emplace_back(function).body = sweeper.sweep(function.body);
    }
  }
  return result;
}

}  // namespace raido::optimise
