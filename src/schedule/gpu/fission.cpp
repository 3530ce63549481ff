// Emits the SOACs that fission splits a nest into. groups.h decides where the cuts go.

#include "schedule/gpu/fission.h"

#include <algorithm>

#include "ir/soacs.h"
#include "schedule/gpu/groups.h"
#include "schedule/gpu/segments.h"

namespace raido::schedule::gpu {
namespace {

/// Splits one SOAC into a map for each group of its statements, and a last SOAC with its outputs.
class Fission {
 public:
  Fission(ir::Builder& builder, const Groups& groups, bool outermost)
      : builder_(builder), groups_(groups), soac_(groups.soac), outermost_(outermost) {
    for (const ir::Output& output : soac_.outputs) {
      for (std::size_t position = 0; position < output.parameters.size(); ++position) {
        accumulators_[output.parameters[position]] = output.initial[position];
      }
    }
  }

  Operands emit(const Statement& statement) {
    for (std::size_t group = 0; group + 1 < groups_.statements.size(); ++group) {
      const Statement* first =
          groups_.exports[group].empty() ? nullptr : groups_.statements[group][0];
      if (first == nullptr) {
        continue;
      }
      if (Groups::is_sequential(group)) {
        store(groups_.exports[group], map_group(group, groups_.exports[group]));
      } else if (is_irregular(*first, groups_.varying)) {
        emit_irregular(*first);
      } else {
        store(first->results,
              first->is<ir::Soac>() ? map_group(group, first->results) : interchange(*first));
      }
    }
    ir::Soac last = soac_;
    for (ir::Output& output : last.outputs) {
      std::ranges::transform(output.parameters, output.initial.begin(),
                             [&](Operand parameter) { return accumulators_.at(parameter); });
    }
    last.index = builder_.context.variable_like(soac_.index);
    last.body = builder_.body(
        [&] { return iteration(last.index, groups_.statements.back(), soac_.body.results); });
    return builder_.bind(std::move(last), builder_.context.variables_like(statement.results));
  }

 private:
  /// The values of one variable of the body, for all iterations. `array` has a row for each
  /// iteration or, if there are `segments`, has the iterations' arrays end to end.
  struct Stored {
    Operand variable;
    Operand array;
    Segments segments;
  };

  /// Emits the code that computes `results` in iteration `index`, from the statements of `group`
  /// and the repeatable ones. What earlier groups computed is read from `stored_`, and copied if
  /// this code may consume it.
  Operands iteration(Operand index, const std::vector<const Statement*>& group,
                     const Operands& results) {
    const ir::Body work = ir::backward_slice(groups_.available(group), results);
    const bool consumes = ir::contains(work, may_consume);
    const Operands inputs = ir::free_variables(work);
    ir::Rewriter rewriter(builder_);
    rewriter.substitute(soac_.index, index);
    for (const auto& [variable, array, segments] : stored_) {
      if (ir::position_of(variable, inputs) >= 0) {
        const Operand row = segments.total != nullptr ? segments.part(builder_, array, index)
                                                      : builder_.index(array, {index});
        rewriter.substitute(variable, consumes ? builder_.copy(row) : row);
      }
    }
    for (const auto& [result, parameter] : groups_.updated) {
      rewriter.substitute(result, parameter);
    }
    return rewriter.inline_body(work);
  }

  /// Emits the description of the segments of an inner SOAC, which takes these inputs.
  Segments describe(const ir::Soac& inner, const Operands& inputs) {
    // The checks that the width relies on must run even for a segment with no iterations.
    Operands checked_width = {inner.width};
    std::ranges::copy_if(inputs, std::back_inserter(checked_width),
                         [](Operand input) { return input->type == ir::Type{}; });
    Segments segments = describe_segments(builder_, soac_.width, [&](Operand index) {
      const Operands given = iteration(index, {}, checked_width);
      const ir::Under under(builder_, OperandSpan(given).subspan(1));
      return builder_.alias(builder_.op(ir::Op::Max, {given[0], builder_.i64(0)}), {Scalar::I64});
    });
    if (const Operand total = triangular_total(builder_, soac_, inner.width)) {
      segments.total = total;
    }
    return segments;
  }

  /// Runs an inner SOAC of varying width as one flat SOAC, and records its results.
  void emit_irregular(const Statement& inner) {
    Operands inputs = ir::free_variables(inner);
    std::erase_if(inputs, [&](Operand input) { return accumulators_.contains(input); });
    const EnterSegment enter = [&](Operand index, ir::Rewriter& rewriter) {
      rewriter.substitute(inputs, iteration(index, {}, inputs));
    };
    const bool is_optional = is_optional_update(*inner.as<ir::Soac>());
    const Segments segments = is_optional ? Segments() : describe(*inner.as<ir::Soac>(), inputs);
    const ir::Body body = builder_.body([&] {
      return is_optional ? emit_optional_updates(builder_, soac_.width, inner, accumulators_, enter)
                         : emit_segments(builder_, segments, inner, accumulators_, enter);
    });
    builder_.splice({{body.statements.begin(), body.statements.end() - 1}});
    const Operands arrays = flatten(builder_, *body.statements.back(), true);
    auto array = arrays.begin();
    for (const ir::BoundOutput& output : ir::outputs_of(inner)) {
      for (const Operand result : output.results) {
        if (output->kind == ir::OutputKind::Accumulate) {
          accumulators_[groups_.updated.at(result)] = *array++;
        } else {
          stored_.push_back(
              {result, *array++, output->kind == ir::OutputKind::Collect ? segments : Segments()});
        }
      }
    }
  }

  /// Emits a map over the SOAC's width and flattens that too. Its rows have the types of `models`.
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
    return flatten(builder_, *map.statements[0], outermost_);
  }

  /// Maps one body of the branch or loop `owner` over all iterations. The `state` arrays have a row
  /// for each iteration, which stands for the body's `parameters`.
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

  void store(const Operands& variables, const Operands& arrays) {
    for (std::size_t position = 0; position < arrays.size(); ++position) {
      stored_.push_back({variables[position], arrays[position]});
    }
  }

  Operands map_group(std::size_t group, const Operands& results) {
    return builder_.map(soac_.width, [&](Operand index) {
      return iteration(index, groups_.statements[group], results);
    });
  }

  /// Moves a branch or a loop outside the map. Its condition or bound must be the same in each
  /// iteration.
  ///
  ///     map (\x -> loop x for i < n do f x) xs   =>   loop xs for i < n do map f xs
  Operands interchange(const Statement& first) {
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
  const Groups& groups_;
  const ir::Soac& soac_;
  bool outermost_;
  ir::OperandMap<Operand> accumulators_;  ///< Maps each accumulator to its latest array.
  std::vector<Stored> stored_;
};

}  // namespace

bool has_regular_parallelism(const ir::Soac& soac) {
  const ir::OperandSet varying = variables_of(soac);
  return std::ranges::any_of(soac.body.statements,
                             [&](const Statement* each) { return is_parallel(*each, varying); });
}

bool has_irregular_parallelism(const ir::Soac& soac) {
  return Groups(soac, true).can_split();
}

Operands flatten(ir::Builder& builder, const Statement& statement, bool outermost) {
  ir::Soac soac = *statement.as<ir::Soac>();
  const ir::OperandSet varying = variables_of(soac);
  soac.body = builder.body([&] {
    // The inner SOACs are flattened first. Their results are substituted rather than aliased, since
    // `nest_of` needs a body to end in the SOAC whose results it gives.
    ir::Rewriter rewriter(builder);
    for (const Statement* each : soac.body.statements) {
      const ir::Under under(builder, rewriter.lookup(*each));
      const Statement* copy = rewriter.rebuild(*each);
      const bool is_nested = each->is<ir::Soac>() && is_parallel(*each, varying);
      rewriter.substitute(each->results,
                          is_nested ? flatten(builder, *copy, false) : builder.add(copy));
    }
    return rewriter.lookup(soac.body.results);
  });
  const ir::Under under(builder, statement.certificates);
  // Regular parallelism is still worth having where the irregular cannot be split off.
  const Groups groups(soac, outermost && has_irregular_parallelism(soac));
  const Statement* flat = builder.context.statement(
      soac, builder.context.variables_like(statement.results), builder.provenance);
  return nest_of(*flat).size() == 1 && groups.can_split()
             ? Fission(builder, groups, outermost).emit(statement)
             : builder.add(flat);
}

}  // namespace raido::schedule::gpu
