// Reverse mode for SOACs, in two steps. First, each output gives a way to compute the *seeds*: the
// adjoints of the values that the body handed to it in one iteration. Then one SOAC reverses the
// body from those seeds, summing into the adjoints of what the body uses from outside.
//
//     ys = map i: c * xs[i]   =>   for i: adjoint(xs)[i] += adjoint(ys)[i] * c
//                                  adjoint(c) += sum i: adjoint(ys)[i] * xs[i]

#include <algorithm>

#include "autodiff/keep.h"
#include "autodiff/scalar.h"
#include "autodiff/sweep.h"
#include "ir/soacs.h"
#include "optimise/analysis.h"

namespace raido::autodiff {
namespace {

using ir::Op;
using ir::OutputKind;
using ir::rows_of;

/// Emits the adjoints of an output's values in one iteration, given those values.
using Seeds = std::function<Operands(Operand index, OperandSpan values)>;

/// The index counted from the other end: width - 1 - index.
Operand mirrored(ir::Builder& builder, Operand width, Operand index) {
  return builder.minus(builder.minus(width, builder.i64(1)), index);
}

/// Emits an inclusive scan of what `values` emits for each index, and gives the arrays of totals.
Operands scan(ir::Builder& builder, Operand width, ir::Combiner combiner,
              const std::function<Operands(Operand)>& values) {
  return builder.map(width, [&](Operand index) {
    const Operands given = values(index);
    const Operands totals = builder.context.variables_like(combiner.neutral);
    return builder.bind(ir::Prefix{index, given, std::move(combiner)}, totals);
  });
}

/// Row `index - 1` of the totals, or the neutral element for index 0.
Operands total_before(ir::Builder& builder, const Operands& totals, const Operands& neutral,
                      Operand index) {
  return builder.branch(
      builder.equal(index, builder.i64(0)), [&] { return neutral; },
      [&] { return rows_of(builder, totals, builder.minus(index, builder.i64(1))); });
}

/// Emits the adjoints of an operator's left operands or its right ones, given `seeds`, the adjoints
/// of its results.
Operands pull_back(Sweep& sweep, const ir::Lambda& combine, const Operands& left,
                   const Operands& right, const Operands& seeds, bool to_left) {
  const Operands all = emit_reverse(sweep.builder, sweep.reversal.functions, combine,
                                    ir::joined(left, right), seeds);
  return ir::to_vector(OperandSpan(all).subspan((to_left ? 1 : 2) * left.size(), left.size()));
}

/// The operator that composes affine maps `r => offset + matrix * r` on k values, applying its left
/// operand first. A map is held as k * (k + 1) scalars: the offset, and then the matrix's columns.
ir::Combiner affine_composition(ir::Builder& builder, Scalar type, std::size_t k) {
  ir::Combiner combiner;
  for (std::size_t entry = 0; entry < k * (k + 1); ++entry) {
    combiner.neutral.push_back(
        builder.context.constant(type, entry >= k && entry / k - 1 == entry % k ? 1 : 0));
  }
  combiner.lambda.parameters =
      builder.context.variables_like(ir::joined(combiner.neutral, combiner.neutral));
  const OperandSpan first = OperandSpan(combiner.lambda.parameters).first(combiner.neutral.size());
  const OperandSpan second = OperandSpan(combiner.lambda.parameters).last(combiner.neutral.size());
  combiner.lambda.body = builder.body([&] {
    Operands entries;
    for (std::size_t entry = 0; entry < first.size(); ++entry) {
      Operand sum = entry < k ? second[entry] : nullptr;
      for (std::size_t inner = 0; inner < k; ++inner) {
        const Operand term =
            builder.times(second[(inner + 1) * k + entry % k], first[entry / k * k + inner]);
        sum = sum != nullptr ? builder.plus(sum, term) : term;
      }
      entries.push_back(sum);
    }
    return entries;
  });
  return combiner;
}

/// Emits the backward code for one SOAC. A stream must be a plain scan; recording.cpp sees to that.
class SoacReversal {
 public:
  SoacReversal(Sweep& sweep, const Statement& statement)
      : sweep_(sweep),
        builder_(sweep.builder),
        statement_(statement),
        soac_(*statement.as<ir::Soac>()) {}

  void emit() {
    if (ir::is_stream(soac_)) {
      const ir::Prefix& prefix = *soac_.body.statements.back()->as<ir::Prefix>();
      run_backwards(ir::backward_slice(soac_.body, prefix.values),
                    {{prefix.values.size(), scan_seeds(prefix)}});
      return;
    }
    // An array that has no adjoint yet will have only what this SOAC gives it.
    const Operand reduced = reduced_array();
    const bool is_first = reduced != nullptr && !sweep_.adjoints.has(reduced);
    std::vector<std::pair<std::size_t, Seeds>> seeds;
    for (const ir::BoundOutput& output : ir::outputs_of(statement_)) {
      const bool matters =
          std::ranges::any_of(output.results.last(output->count),
                              [&](Operand result) { return sweep_.adjoints.has(result); });
      seeds.emplace_back(output.values.size(), output->kind == OutputKind::Accumulate
                                                   ? prepare_accumulators(output)
                                               : matters ? seeds_of(output)
                                                         : nullptr);
    }
    run_backwards(with_winning_writes(), seeds);
    for (const auto& [initial, change] : initial_changes_) {
      sweep_.add(initial, change);
    }
    if (is_first && sole_winner() != nullptr && sweep_.adjoints.has(reduced)) {
      const Adjoint adjoint = sweep_.adjoints.take(reduced);
      sweep_.reversal.winners[adjoint.value] = sole_winner();
      sweep_.adjoints.add(reduced, adjoint);
    }
  }

 private:
  /// The array, if all that the body does is to give its elements in turn; otherwise null.
  Operand reduced_array() const {
    const auto* read = soac_.body.statements.size() == 1 && soac_.outputs.size() == 1
                           ? soac_.body.statements[0]->as<ir::Index>()
                           : nullptr;
    return read != nullptr && read->indices == Operands{soac_.index} ? read->array : nullptr;
  }

  /// The one iteration that has seeds other than 0, or the width for none. Null if there may be
  /// more.
  Operand sole_winner() const {
    const bool agree = !winners_.empty() && accumulators_.empty() &&
                       std::ranges::count(winners_, winners_[0]) == std::ssize(winners_);
    return agree ? winners_[0] : nullptr;
  }

  Operands take_values(OperandSpan results) {
    Operands changes;
    for (const Operand result : results) {
      changes.push_back(sweep_.adjoints.take_value(result));
    }
    return changes;
  }

  /// Maps each costly value of the body that the forward sweep collected to a read of it at
  /// `index`.
  ir::OperandMap<Operand> kept_values(Operand index) {
    ir::OperandMap<Operand> kept;
    for (const ir::BoundOutput& output : ir::outputs_of(statement_)) {
      const Operand value = output.values[0];
      if (output->kind == OutputKind::Collect && value->id > soac_.index->id && is_costly(value)) {
        kept[value] =
            builder_.alias(builder_.index(sweep_.reversal.cheapest(output.results[0]), {index}),
                           output.results[0]->type.row());
      }
    }
    return kept;
  }

  /// Emits some of the body's values again, for iteration `index`.
  Operands recompute(OperandSpan values, Operand index) {
    if (const ir::OperandMap<Operand> kept = kept_values(index);
        values.size() == 1 && kept.contains(values[0])) {
      return {kept.at(values[0])};
    }
    return ir::apply(builder_,
                     {{soac_.index}, ir::backward_slice(soac_.body, ir::to_vector(values))},
                     Operands{index});
  }

  /// The seeds of an output that is not an accumulator. A map's are the rows of its adjoint.
  Seeds seeds_of(const ir::BoundOutput& output) {
    const Operands changes = take_values(output.results.last(output->count));
    const auto winner = sweep_.reversal.winners.find(changes[0]);
    const bool has_winner =
        output->kind == OutputKind::Collect && winner != sweep_.reversal.winners.end();
    winners_.push_back(has_winner ? winner->second : nullptr);
    if (output->kind == OutputKind::Collect) {
      return
          [this, changes](Operand index, OperandSpan) { return rows_of(builder_, changes, index); };
    }
    return output->kind == OutputKind::Reduce ? reduction_seeds(output, changes)
                                              : compaction_seeds(output, changes);
  }

  /// The seeds of a filter or a concatenation. A scan of the iterations' counts finds where each
  /// one wrote in the result, and the iteration reads the result's adjoint there.
  Seeds compaction_seeds(const ir::BoundOutput& output, const Operands& changes) {
    const bool filters = output->kind == OutputKind::Filter;
    const Operand ends = scan(
        builder_, soac_.width, ir::combiner_of(builder_, Op::Add, builder_.i64(0)),
        [&](Operand index) {
          return Operands{builder_.convert(
              recompute(Operands{filters ? output.values[0] : output.values[0]->size()}, index)[0],
              Scalar::I64)};
        })[0];
    return [=, this](Operand index, OperandSpan values) {
      const Operand end = builder_.index(ends, {index});
      if (filters) {
        const Operand at =
            builder_.select(values[0], builder_.minus(end, builder_.i64(1)), builder_.i64(-1));
        return ir::joined(Operands{nullptr}, read_if_in_range(builder_, changes, {at}, false));
      }
      Operands parts;
      for (const Operand change : changes) {
        parts.push_back(builder_.slice(change, {{builder_.minus(end, values[0]->size()),
                                                 values[0]->size(), builder_.i64(1)}}));
      }
      return parts;
    };
  }

  /// Emits a search for the first iteration that has the least or greatest value. It gives the
  /// width if the neutral element wins. The search is a reduction of its own, and does not compare
  /// the values with the known result, since computing them again may round them differently.
  Operand find_extreme(const ir::BoundOutput& output, Op op) {
    ir::Combiner first{{}, {output->combiner.neutral[0], soac_.width}, true};
    const Operands both = builder_.context.variables_like(ir::joined(first.neutral, first.neutral));
    first.lambda = {both, builder_.body([&] {
                      const Operand extreme = builder_.op(op, {both[0], both[2]});
                      const Operand keeps_left =
                          builder_.both(builder_.equal(extreme, both[0]),
                                        builder_.either(builder_.op(Op::Ne, {both[0], both[2]}),
                                                        builder_.less(both[1], both[3])));
                      return Operands{extreme, builder_.select(keeps_left, both[1], both[3])};
                    })};
    ir::Soac search{soac_.width, builder_.context.variable({Scalar::I64}, Name("i"))};
    search.body = builder_.body(
        [&] { return Operands{recompute(output.values, search.index)[0], search.index}; });
    search.outputs = {{OutputKind::Reduce, 2, std::move(first)}};
    return builder_.soac(std::move(search))[1];
  }

  /// The seeds of a reduction whose results have the adjoints `changes`. With `+`, each iteration
  /// gets all of them; with `min` or `max`, only the winner does. Any other operator takes two
  /// scans.
  Seeds reduction_seeds(const ir::BoundOutput& output, const Operands& changes) {
    const ir::Combiner& combiner = output->combiner;
    if (is_addition(builder_, combiner.lambda)) {
      return [changes](Operand, OperandSpan) { return changes; };
    }
    const std::vector<Op> operations = ir::componentwise_operations(combiner.lambda);
    if (operations == std::vector{Op::Min} || operations == std::vector{Op::Max}) {
      const Operand winner = winners_.back() = find_extreme(output, operations[0]);
      if (sweep_.is_active(combiner.neutral[0])) {
        sweep_.add(combiner.neutral[0],
                   {builder_.select(builder_.equal(winner, soac_.width), changes[0],
                                    builder_.zeros(changes[0]->type))});
      }
      return [=, this](Operand index, OperandSpan) {
        return Operands{builder_.select(builder_.equal(index, winner), changes[0],
                                        builder_.zeros(changes[0]->type))};
      };
    }
    // The result is (left `op` value) `op` right, where left folds the earlier iterations and right
    // the later ones. The adjoint is pulled back through the outer `op`, and then the inner.
    const Operands values =
        builder_.map(soac_.width, [&](Operand index) { return recompute(output.values, index); });
    const Operands lefts = scan(builder_, soac_.width, ir::clone(builder_.context, combiner),
                                [&](Operand index) { return rows_of(builder_, values, index); });
    ir::Combiner flipped = ir::clone(builder_.context, combiner);
    std::ranges::rotate(flipped.lambda.parameters,
                        flipped.lambda.parameters.begin() + output->count);
    const Operands rights = scan(builder_, soac_.width, std::move(flipped), [&](Operand index) {
      return rows_of(builder_, values, mirrored(builder_, soac_.width, index));
    });
    return [=, this, &combiner](Operand index, OperandSpan own) {
      const Operands right =
          total_before(builder_, rights, combiner.neutral, mirrored(builder_, soac_.width, index));
      const Operands so_far =
          pull_back(sweep_, combiner.lambda, rows_of(builder_, lefts, index), right, changes, true);
      return pull_back(sweep_, combiner.lambda,
                       total_before(builder_, lefts, combiner.neutral, index), ir::to_vector(own),
                       so_far, false);
    };
  }

  /// The seeds of a scan. The full adjoint of a total is its own plus what the next total passes
  /// back:
  ///
  ///     full[i] = adjoint[i] + slope[i] * full[i + 1]
  ///
  /// Here slope[i] is the transposed derivative of total i + 1 by total i. Each step is an affine
  /// map, so a scan from the end solves the recurrence. With `+` the slope is 1, and a sum will do.
  Seeds scan_seeds(const ir::Prefix& prefix) {
    const ir::Combiner& combiner = prefix.combiner;
    const Operands& totals = statement_.results;
    const Operands changes = take_values(totals);
    const Operand width = soac_.width;
    if (is_addition(builder_, combiner.lambda)) {
      const Operands sums =
          scan(builder_, width, ir::clone(builder_.context, combiner), [&](Operand index) {
            return rows_of(builder_, changes, mirrored(builder_, width, index));
          });
      return [=, this](Operand index, OperandSpan) {
        return rows_of(builder_, sums, mirrored(builder_, width, index));
      };
    }
    const std::size_t count = totals.size();
    const Scalar type = totals[0]->element();
    Operands full =
        scan(builder_, width, affine_composition(builder_, type, count), [&](Operand from_end) {
          const Operand index = mirrored(builder_, width, from_end);
          const Operands next = recompute(
              prefix.values, builder_.op(Op::Min, {builder_.plus(index, builder_.i64(1)),
                                                   builder_.minus(width, builder_.i64(1))}));
          Operands entries = rows_of(builder_, changes, index);
          for (std::size_t column = 0; column < count; ++column) {
            Operands unit(count);
            unit[column] = builder_.context.constant(type, 1);
            ir::append(entries, pull_back(sweep_, combiner.lambda, rows_of(builder_, totals, index),
                                          next, unit, true));
          }
          return entries;
        });
    full.resize(count);
    return [=, this, &combiner](Operand index, OperandSpan own) {
      const Operands before = total_before(builder_, totals, combiner.neutral, index);
      return pull_back(sweep_, combiner.lambda, before, ir::to_vector(own),
                       rows_of(builder_, full, mirrored(builder_, width, index)), false);
    };
  }

  /// Notes the adjoints of an `Accumulate` output's arrays. It gives no seeds, since each write in
  /// the body reads its value's adjoint straight from the adjoint of the finished array.
  Seeds prepare_accumulators(const ir::BoundOutput& output) {
    auto& shared = sweep_.reversal.accumulators;
    for (int position = 0; position < output->count; ++position) {
      const Operand result = output.results[position];
      const bool is_outermost = !shared.contains(result);
      const Operand change = is_outermost ? sweep_.adjoints.take_value(result) : shared.at(result);
      accumulators_.push_back(output->parameters[position]);
      accumulator_changes_.push_back(change);
      if (is_outermost && sweep_.is_active(output->initial[position])) {
        initial_changes_.emplace_back(output->initial[position],
                                      output->combiner.empty()
                                          ? Adjoint{clear_written(output, position, change), true}
                                          : Adjoint{change});
      }
    }
    return nullptr;
  }

  /// Gives the SOAC's body, changed so that only one of the iterations that overwrite a position
  /// still does so. Otherwise each of them would receive that position's whole adjoint.
  ir::Body with_winning_writes() {
    ir::Body body = soac_.body;
    for (const ir::BoundOutput& output : ir::outputs_of(statement_)) {
      const auto* write = ir::defined_by<ir::Accumulate>(output.values[0]);
      if (write == nullptr || !write->overwrites() || output->kind != OutputKind::Accumulate ||
          write->arrays != output->parameters) {
        continue;
      }
      const Statement& old = *output.values[0]->definition;
      const Operand winners = find_winners(*write, output.results[0]->type.shape);
      const ir::Body guarded = builder_.body([&] {
        const ir::Under under(builder_, old);
        ir::Accumulate only = *write;
        const Operand winner =
            read_if_in_range(builder_, {winners}, only.indices, only.in_range)[0];
        only.indices[0] =
            builder_.select(builder_.equal(winner, soac_.index), only.indices[0], builder_.i64(-1));
        only.in_range = false;
        return builder_.bind(std::move(only), builder_.context.variables_like(old.results));
      });
      const auto at = std::ranges::find(body.statements, &old);
      body.statements.insert(body.statements.erase(at), guarded.statements.begin(),
                             guarded.statements.end());
      for (std::size_t position = 0; position < old.results.size(); ++position) {
        std::ranges::replace(body.results, old.results[position], guarded.results[position]);
      }
    }
    return body;
  }

  /// Emits an array that holds, for each position that is written, one iteration that writes it.
  Operand find_winners(const ir::Accumulate& write, const Operands& shape) {
    const int depth = static_cast<int>(write.indices.size());
    const Operand blank = builder_.blank({Scalar::I64, {shape.begin(), shape.begin() + depth}});
    return ir::accumulate_over(
        builder_, soac_.width, {.initial = {blank}, .depth = depth},
        [&](Operand index, const Operands& winners) {
          return Operands{builder_.emit(
              ir::Accumulate{winners, recompute(write.indices, index), {index}}, blank->type)};
        })[0];
  }

  /// Emits a copy of `change` with 0 at each position that the SOAC overwrites, which is the
  /// adjoint of the initial array. It runs the SOAC again on that copy, writing zeros in place of
  /// its values.
  Operand clear_written(const ir::BoundOutput& output, int position, Operand change) {
    struct Eraser : ir::Rewriter {
      using Rewriter::rewrite;
      using Rewriter::Rewriter;
      ir::OperandMap<Operand> erased;

      void rewrite(const Statement& statement) override {
        const Statement* rebuilt = rebuild(statement);
        if (!statement.is<ir::Accumulate>()) {
          builder.add(rebuilt);
          return;
        }
        ir::Accumulate write = *rebuilt->as<ir::Accumulate>();
        for (std::size_t array = 0; array < write.arrays.size(); ++array) {
          if (erased.contains(statement.results[array])) {
            write.values[array] = builder.zeros(write.values[array]->type);
          }
        }
        builder.bind(std::move(write), rebuilt->results);
      }
    } eraser(builder_);
    eraser.erased[output->parameters[position]] = change;
    ir::trace_accumulators(soac_.body, eraser.erased);
    for (const ir::Output& each : soac_.outputs) {
      for (const Operand initial : each.initial) {
        eraser.substitute(initial, initial == output->initial[position]
                                       ? builder_.copy(change)
                                       : builder_.blank(initial->type));
      }
    }
    return eraser.inline_body({{&statement_}, {output.results[position]}})[0];
  }

  /// Emits the SOAC that reverses `body`. `seeds` has, for each output, its number of values and
  /// their seeds, or null if it has none. The adjoint of an array from outside becomes an
  /// accumulator, and that of a scalar a reduction.
  void run_backwards(const ir::Body& body,
                     const std::vector<std::pair<std::size_t, Seeds>>& seeds) {
    const ir::Lambda lambda{ir::joined(accumulators_, Operands{soac_.index}), body};
    Operands inputs = sweep_.active_inputs(body, lambda.parameters);
    // By Futhark's convention, the elements of `iota n` move with `n`.
    const bool index_moves = sweep_.is_active(soac_.width);
    if (index_moves) {
      inputs.push_back(soac_.width);
    }
    if (inputs.empty()) {
      return;
    }
    // With a sole winner, the SOAC has one iteration, which stands for the winner's, or none if the
    // neutral element won. A light body keeps them all, since it can then fuse with its neighbours.
    const Operand winner = ir::contains(body, optimise::iterates) ? sole_winner() : nullptr;
    ir::Soac backward{winner != nullptr
                          ? builder_.convert(builder_.less(winner, soac_.width), Scalar::I64)
                          : soac_.width,
                      builder_.context.variable({Scalar::I64}, Name("i"))};
    for (const Operand input : inputs) {
      backward.outputs.push_back(
          input->is_array() ? summing_into(builder_, sweep_.adjoints.take_owned(input))
                            : ir::Output{OutputKind::Reduce, 1,
                                         ir::combiner_of(builder_, addition_of(input->element()),
                                                         builder_.zeros(input->type))});
    }
    backward.body = builder_.body([&] {
      Sweep inner(sweep_.reversal);
      for (std::size_t position = 0; position < inputs.size(); ++position) {
        if (inputs[position]->is_array()) {
          inner.adjoints.set(inputs[position], backward.outputs[position].parameters[0]);
        }
      }
      // The writes are run again into arrays that nothing reads, and so are dead code.
      Operands arguments;
      for (const Operand change : accumulator_changes_) {
        sweep_.reversal.accumulators[arguments.emplace_back(builder_.blank(change->type))] = change;
      }
      Operands sources = inputs;
      const Operand index =
          winner != nullptr ? builder_.plus(winner, backward.index) : backward.index;
      arguments.push_back(index);
      if (index_moves) {
        arguments.back() = sources.back() = inner.activate(Operands{index})[0];
      }
      inner.run(
          lambda, arguments, [&](const Operands& values) { return seed_all(seeds, index, values); },
          kept_values(index));
      return inner.adjoints.take_owned(sources);
    });
    const Operands results = builder_.soac(std::move(backward));
    for (std::size_t position = 0; position < inputs.size(); ++position) {
      sweep_.add(inputs[position], {results[position], true});
    }
  }

  /// Emits the adjoints of all the body's results in one iteration.
  static std::vector<Adjoint> seed_all(const std::vector<std::pair<std::size_t, Seeds>>& seeds,
                                       Operand index, OperandSpan values) {
    std::vector<Adjoint> all;
    for (const auto& [count, seed] : seeds) {
      for (const Operand change :
           seed ? seed(index, values.subspan(all.size(), count)) : Operands(count)) {
        all.push_back({change});
      }
    }
    return all;
  }

  Sweep& sweep_;
  ir::Builder& builder_;
  const Statement& statement_;
  const ir::Soac& soac_;
  /// For each output that has seeds, the one iteration in which they are not 0, or null.
  Operands winners_;
  Operands accumulators_;         ///< The parameters of the SOAC's `Accumulate` outputs.
  Operands accumulator_changes_;  ///< For each of those, the adjoint of the finished array.
  /// What to add to the adjoints of the accumulators' initial arrays, once the body is reversed.
  std::vector<std::pair<Operand, Adjoint>> initial_changes_;
};

}  // namespace

bool is_plain_scan(const ir::Soac& soac) {
  const std::vector<const Statement*>& statements = soac.body.statements;
  const auto collects = [](const ir::Output& output) { return output.kind == OutputKind::Collect; };
  return statements.back()->is<ir::Prefix>() && statements.back()->results == soac.body.results &&
         std::ranges::all_of(soac.outputs, collects) &&
         std::all_of(statements.begin(), statements.end() - 1,
                     std::mem_fn(&Statement::is<ir::Index>));
}

bool has_parallel_adjoint(ir::Builder& builder, const ir::Combiner& combiner, bool scans) {
  constexpr std::size_t most_components = 4;
  const Operands& neutral = combiner.neutral;
  const auto is_like_first = [&](Operand value) {
    return value->type == ir::Type{neutral[0]->element()};
  };
  return !scans || is_addition(builder, combiner.lambda) ||
         (neutral.size() <= most_components && neutral[0]->element() < Scalar::Bool &&
          std::ranges::all_of(neutral, is_like_first));
}

void reverse_soac(Sweep& sweep, const Statement& soac) {
  SoacReversal(sweep, soac).emit();
}

}  // namespace raido::autodiff
