#include "parallel/gpu/fission.h"

#include <algorithm>

#include "ir/soacs.h"

namespace raido::parallel::gpu {
namespace {

bool may_consume(const Statement& statement) {
  return statement.is<ir::Update>() || statement.is<ir::Accumulate>() || statement.is<ir::Call>();
}

bool is_regular(OperandSpan values, const ir::OperandSet& varying) {
  return std::ranges::all_of(values, [&](Operand value) {
    return std::ranges::none_of(value->type.shape,
                                [&](Operand size) { return varying.contains(size); });
  });
}

/// Whether the statement holds parallelism whose extent is the same for all values of `varying`.
bool is_parallel(const Statement& statement, const ir::OperandSet& varying) {
  if (!is_regular(statement.results, varying) ||
      statement.attributes.has(ir::Attributes::Sequential)) {
    return false;
  }
  if (const auto* soac = statement.as<ir::Soac>()) {
    constexpr std::uint64_t too_narrow = 16;
    return soac->schedule == ir::Schedule::Undecided && !varying.contains(soac->width) &&
           is_segmentable(*soac) &&
           !(soac->width->is_constant() && soac->width->constant.bits <= too_narrow) &&
           std::ranges::count(soac->outputs, ir::OutputKind::Accumulate, &ir::Output::kind) == 0;
  }
  const auto* loop = statement.as<ir::Loop>();
  const auto* branch = statement.as<ir::If>();
  const Operand control = loop != nullptr     ? loop->bound
                          : branch != nullptr ? branch->condition
                                              : nullptr;
  if (control == nullptr || varying.contains(control) ||
      ir::contains({{&statement}}, may_consume)) {
    return false;
  }
  bool found = false;
  ir::for_each_body(statement, [&](const ir::Body& body) {
    ir::OperandSet inner = varying;
    if (loop != nullptr) {
      inner.insert(loop->parameters.begin(), loop->parameters.end());
    }
    for (const Statement* each : body.statements) {
      inner.insert(each->results.begin(), each->results.end());
      found = found || is_parallel(*each, inner);
    }
  });
  return found;
}

/// Splits one SOAC into a map for each run of its statements, and a last SOAC with its outputs.
class Fission {
 public:
  Fission(ir::Builder& builder, const ir::Soac& soac)
      : builder_(builder), soac_(soac), varying_(variables_of(soac)) {
    ir::OperandSet accumulators;
    for (const ir::Output& output : soac.outputs) {
      accumulators.insert(output.parameters.begin(), output.parameters.end());
    }
    ir::OperandSet sequential;
    bool is_open = true;
    groups_.emplace_back();
    for (const Statement* statement : soac.body.statements) {
      const Operands used = ir::free_variables(*statement);
      const auto uses = [&](const ir::OperandSet& set) {
        return std::ranges::any_of(
            used, [&](Operand operand) { return operand->is_array() && set.contains(operand); });
      };
      is_open = is_open && !statement->is<ir::Prefix>() && !uses(accumulators);
      if (is_open && is_repeatable(*statement) && !uses(sequential)) {
        continue;
      }
      if (is_open && is_parallel(*statement, varying_)) {
        groups_.push_back({statement});
        groups_.emplace_back();
      } else {
        groups_.back().push_back(statement);
        sequential.insert(statement->results.begin(), statement->results.end());
      }
    }
  }

  /// Whether there is more than one run, and what passes between them can be stored in arrays.
  bool is_possible() {
    Operands needed = soac_.body.results;
    exports_.resize(groups_.size());
    for (std::size_t group = groups_.size(); group-- > 0;) {
      const ir::OperandSet wanted = with_repeatable_inputs(needed);
      for (const Statement* statement : groups_[group]) {
        std::ranges::copy_if(statement->results, std::back_inserter(exports_[group]),
                             [&](Operand result) { return wanted.contains(result); });
        ir::append(needed, ir::free_variables(*statement));
      }
      if (group + 1 < groups_.size() && !is_regular(exports_[group], varying_)) {
        return false;
      }
    }
    return groups_.size() > 1;
  }

  Operands emit(const Statement& statement) {
    for (std::size_t group = 0; group + 1 < groups_.size(); ++group) {
      if (exports_[group].empty()) {
        continue;
      }
      const Operands arrays = emit_group(group);
      for (std::size_t position = 0; position < arrays.size(); ++position) {
        stored_.emplace_back(exports_[group][position], arrays[position]);
      }
    }
    ir::Soac last = soac_;
    last.index = builder_.context.variable_like(soac_.index);
    last.body =
        builder_.body([&] { return iteration(last.index, groups_.back(), soac_.body.results); });
    return builder_.bind(std::move(last), builder_.context.variables_like(statement.results));
  }

 private:
  ir::Body available(const std::vector<const Statement*>& group) const {
    ir::OperandSet grouped;
    for (const std::vector<const Statement*>& each : groups_) {
      for (const Statement* statement : each) {
        grouped.insert(statement->result());
      }
    }
    for (const Statement* statement : group) {
      grouped.erase(statement->result());
    }
    ir::Body body = soac_.body;
    std::erase_if(body.statements, [&](const Statement* statement) {
      return grouped.contains(statement->result());
    });
    return body;
  }

  ir::OperandSet with_repeatable_inputs(const Operands& needed) const {
    const Operands inputs = ir::free_variables(ir::backward_slice(available({}), needed));
    return {inputs.begin(), inputs.end()};
  }

  /// Emits, for one index, what `results` need of a group and of the repeatable statements.
  Operands iteration(Operand index, const std::vector<const Statement*>& group,
                     const Operands& results) {
    const ir::Body work = ir::backward_slice(available(group), results);
    const bool consumes = ir::contains(work, may_consume);
    const Operands inputs = ir::free_variables(work);
    ir::Rewriter rewriter(builder_);
    rewriter.substitute(soac_.index, index);
    for (const auto& [variable, array] : stored_) {
      if (ir::position_of(variable, inputs) >= 0) {
        const Operand row = builder_.index(array, {index});
        rewriter.substitute(variable, consumes ? builder_.copy(row) : row);
      }
    }
    return rewriter.inline_body(work);
  }

  /// A map, flattened in its turn.
  Operands flat_map(const std::function<Operands(Operand)>& row, OperandSpan models) {
    const ir::Body map = builder_.body([&] {
      return builder_.map(soac_.width, [&](Operand index) {
        Operands rows = row(index);
        for (std::size_t position = 0; position < rows.size(); ++position) {
          rows[position] = builder_.alias(rows[position], models[position]->type);
        }
        return rows;
      });
    });
    return flatten(builder_, *map.statements[0]);
  }

  /// Runs a body of the group's one statement, with rows of `state` for its `parameters`.
  Operands map_inner_body(const Statement& owner, const ir::Body& body, OperandSpan parameters,
                          const Operands& state) {
    return flat_map(
        [&](Operand index) {
          const Operands inputs = ir::free_variables(body, parameters);
          const Operands given = iteration(index, {}, ir::joined(inputs, owner.certificates));
          const ir::Under under(builder_, OperandSpan(given).subspan(inputs.size()));
          ir::Rewriter rewriter(builder_);
          rewriter.substitute(inputs, given);
          rewriter.substitute(parameters, ir::rows_of(builder_, state, index));
          return rewriter.inline_body(body);
        },
        owner.results);
  }

  Operands emit_group(std::size_t group) {
    const Statement& first = *groups_[group][0];
    const bool is_sequential = group % 2 == 0;
    if (is_sequential || first.is<ir::Soac>()) {
      exports_[group] = is_sequential ? exports_[group] : first.results;
      return builder_.map(soac_.width, [&](Operand index) {
        return iteration(index, groups_[group], exports_[group]);
      });
    }
    exports_[group] = first.results;
    if (const auto* branch = first.as<ir::If>()) {
      return builder_.branch(
          branch->condition, [&] { return map_inner_body(first, branch->then_body, {}, {}); },
          [&] { return map_inner_body(first, branch->else_body, {}, {}); });
    }
    const ir::Loop& loop = *first.as<ir::Loop>();
    const Operands initial =
        flat_map([&](Operand index) { return iteration(index, {}, loop.initial); }, first.results);
    ir::Loop outer{builder_.context.variables_like(initial), initial, loop.index, loop.bound};
    outer.body = builder_.body(
        [&] { return map_inner_body(first, loop.body, loop.parameters, outer.parameters); });
    return builder_.bind(std::move(outer), builder_.context.variables_like(initial));
  }

  ir::Builder& builder_;
  const ir::Soac& soac_;
  ir::OperandSet varying_;
  /// Runs of sequential statements, which may be empty, alternate with single parallel ones.
  std::vector<std::vector<const Statement*>> groups_;
  std::vector<Operands> exports_;
  std::vector<std::pair<Operand, Operand>> stored_;
};

}  // namespace

bool has_regular_parallelism(const ir::Soac& soac) {
  const ir::OperandSet varying = variables_of(soac);
  return std::ranges::any_of(soac.body.statements,
                             [&](const Statement* each) { return is_parallel(*each, varying); });
}

Operands flatten(ir::Builder& builder, const Statement& statement) {
  ir::Soac soac = *statement.as<ir::Soac>();
  const ir::OperandSet varying = variables_of(soac);
  soac.body = builder.body([&] {
    // Later statements see the new results, so that the nest stays free of aliases.
    ir::Rewriter rewriter(builder);
    for (const Statement* each : soac.body.statements) {
      const ir::Under under(builder, rewriter.lookup(*each));
      const Statement* copy = rewriter.rebuild(*each);
      const bool is_nested = each->is<ir::Soac>() && is_parallel(*each, varying);
      rewriter.substitute(each->results, is_nested ? flatten(builder, *copy) : builder.add(copy));
    }
    return rewriter.lookup(soac.body.results);
  });
  const ir::Under under(builder, statement.certificates);
  Fission fission(builder, soac);
  const Statement* flat = builder.context.statement(
      soac, builder.context.variables_like(statement.results), builder.provenance);
  return nest_of(*flat).size() == 1 && fission.is_possible() ? fission.emit(statement)
                                                             : builder.add(flat);
}

}  // namespace raido::parallel::gpu
