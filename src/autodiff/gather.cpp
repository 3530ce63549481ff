// Gathering of sums; gather.h has an example. `find_sites` finds the writes to an accumulator,
// `Gathering` plans and emits the move of one write, and `Gatherer` walks the program.

#include "autodiff/gather.h"

#include <algorithm>

#include "autodiff/adjoints.h"
#include "autodiff/shifts.h"
#include "autodiff/strips.h"
#include "ir/ownership.h"
#include "ir/soacs.h"
#include "optimise/analysis.h"
#include "support/temporarily.h"

namespace raido::autodiff {
namespace {

using ir::OutputKind;

/// An `Accumulate` statement, and the nest of SOACs around it, outermost first. Each SOAC stands
/// directly in the body of the one before, and passes the write's accumulator on.
struct Site {
  std::vector<const Statement*> nest;
  const Statement* write = nullptr;

  const ir::Soac& soac(std::size_t level) const { return *nest[level]->as<ir::Soac>(); }
};

/// Appends the sites whose writes lead up to `version`, a state of an accumulator in the body of
/// the innermost SOAC of `nest`. The search steps over loops, and stops at a branch.
void find_sites(std::vector<const Statement*> nest, Operand version, std::vector<Site>& sites) {
  while (const Statement* statement = version->definition) {
    if (const auto* write = statement->as<ir::Accumulate>();
        write != nullptr && write->arrays.size() == 1) {
      sites.push_back({nest, statement});
      version = write->arrays[0];
    } else if (const auto* alias = statement->as<ir::Alias>()) {
      version = alias->value;
    } else if (const auto* loop = statement->as<ir::Loop>()) {
      version = loop->initial[ir::position_of(version, statement->results)];
    } else if (statement->is<ir::Soac>()) {
      for (const ir::BoundOutput& output : ir::outputs_of(*statement)) {
        if (output->kind == OutputKind::Accumulate && output.results[0] == version &&
            output->count == 1) {
          nest.push_back(statement);
          find_sites(nest, output.values[0], sites);
          nest.pop_back();
          version = output->initial[0];
          break;
        }
      }
      if (version->definition == statement) {
        return;
      }
    } else {
      return;
    }
  }
}

/// Whether the value is known to be 0, or an array of zeros. The simplifier keeps `0 + x` for
/// floats, since that changes -0. The sign does not matter to an adjoint, so this pass drops the
/// addition.
bool is_zero(Operand value) {
  if (const auto* alias = ir::defined_by<ir::Alias>(value)) {
    return is_zero(alias->value);
  }
  const auto* map = ir::defined_by<ir::Soac>(value);
  return value->is(0) ||
         (map != nullptr && ir::is_map(*map) &&
          is_zero(map->body.results[ir::position_of(value, value->definition->results)]));
}

/// `x`, if the statement is `x + 0`; otherwise null.
Operand sole_summand(const Statement& statement) {
  const auto* sum = statement.as<ir::Primitive>();
  return sum != nullptr && sum->op == ir::Op::Add && is_zero(sum->operands[1]) ? sum->operands[0]
                                                                               : nullptr;
}

bool is_affine(const Statement& statement) {
  const auto* primitive = statement.as<ir::Primitive>();
  return statement.is<ir::Alias>() || (primitive != nullptr && primitive->op <= ir::Op::Mul);
}

/// Moves the write of one site out of its nest. `plan` must succeed before anything else is called.
class Gathering {
 public:
  Gathering(ir::Builder& builder, const Site& site, const ir::Ownership& ownership)
      : builder_(builder),
        site_(site),
        write_(*site.write->as<ir::Accumulate>()),
        ownership_(ownership) {
    for (std::size_t level = 0; level < site.nest.size(); ++level) {
      indices_.push_back(site.soac(level).index);
      levels_[indices_.back()] = level + 1;
      for (const Statement* statement : site.soac(level).body.statements) {
        for (const Operand result : statement->results) {
          levels_[result] = level + 1;
        }
      }
    }
  }

  /// Decides how the new nest gets each value that the added term needs. Gives false if the write
  /// cannot move, or if it would take collecting as many values as the new nest sums.
  bool plan() {
    for (std::size_t level = 0; level < site_.nest.size(); ++level) {
      if (level_of(site_.soac(level).width) != 0 || ir::is_stream(site_.soac(level))) {
        return false;
      }
    }
    if (!plan_position()) {
      return false;
    }
    const std::size_t deepest =
        kept_.size() == indices_.size() ? indices_.size() : indices_.size() - 1;
    return write_.in_range && !write_.values[0]->is_array() &&
           need(write_.values[0], std::max<std::size_t>(deepest, 1));
  }

  /// Whether the move pays: either a reduction leaves fewer writes, or a map replaces the
  /// accumulator. `is_accumulator` says that `target` is itself an accumulator of an enclosing
  /// SOAC.
  bool gains(bool is_accumulator, Operand target, bool may_reduce) const {
    if (is_shifted() && (is_accumulator || !covers(target))) {
      return false;
    }
    return kept_.size() < indices_.size() ? may_reduce : !is_accumulator && covers(target);
  }

  bool is_shifted() const { return !shifts_.empty(); }

  /// Whether the old nest would have to collect a matrix, or more, in each of its iterations.
  bool collects_much() const {
    return std::ranges::any_of(exported_,
                               [&](Operand value) { return level_of(value) + value->rank() > 2; });
  }

  /// Emits the old nest without the write, and then the new one. Gives the values that replace the
  /// old nest's results; `result` is the position among them of the array that is summed into.
  Operands emit(std::size_t result, bool is_accumulator) {
    const Statement* reduced = without_write(0);
    Operands results = reduced->results;
    results[result] = builder_.context.variable_like(results[result]);
    builder_.add(builder_.context.statement(*reduced->as<ir::Soac>(), results, *reduced));
    const std::size_t own = site_.nest[0]->results.size();
    collected_ = {results.begin() + static_cast<std::ptrdiff_t>(own), results.end()};
    results.resize(own);
    const Operand target = results[result];
    const ir::Under under(builder_, *site_.nest[0]);
    ir::OperandMap<Operand> chosen;
    results[result] = !is_accumulator && covers(target) ? add_by_map(target, chosen)
                                                        : add_in_place(target, chosen);
    return results;
  }

 private:
  /// How many SOACs of the nest enclose the operand's binding. It is 0 for one from outside.
  std::size_t level_of(Operand operand) const {
    const auto found = levels_.find(operand);
    return found != levels_.end() ? found->second : 0;
  }

  Operand width_of(Operand index) const {
    return site_.soac(ir::position_of(index, indices_)).width;
  }

  /// Finds the index of the nest that gives each part of the position, alone or shifted.
  bool plan_position() {
    Operands widths;
    for (const Operand index : indices_) {
      widths.push_back(width_of(index));
    }
    const auto is_outside = [&](Operand each) { return level_of(each) == 0; };
    for (int dimension = 0; dimension < std::ssize(write_.indices); ++dimension) {
      Operand index = write_.indices[dimension];
      if (is_outside(index)) {
        continue;
      }
      const Operand size = write_.arrays[0]->size(dimension);
      const bool is_plain = ir::position_of(index, indices_) >= 0;
      const std::optional<Shift> shift = Shift::of(index, size, indices_, widths, is_outside);
      if (shift && !(is_plain && width_of(index) == size)) {
        shifts_.emplace_back(index, *shift);
        index = shift->index;
      } else if (!is_plain) {
        return false;
      }
      if (ir::position_of(index, kept_) >= 0) {
        return false;
      }
      kept_.push_back(index);
    }
    // Each shifted index is solved for on its own, so no offset may need another.
    return std::ranges::none_of(kept_, [&](Operand index) { return is_in_window(index); });
  }

  /// Whether a map over the array can stand for the nest.
  bool covers(Operand target) const {
    return std::ranges::equal(write_.indices, target->type.shape, [&](Operand index, Operand size) {
      if (std::ranges::count(shifts_, index, &std::pair<Operand, Shift>::first) != 0) {
        return true;
      }
      return level_of(index) != 0 ? width_of(index) == size : index->is(0) && size->is(1);
    });
  }

  /// Plans to compute the operand again in the new nest if that is cheap, and otherwise to collect
  /// it. Gives false if it cannot be collected: it is bound at a level beyond `deepest`, its shape
  /// varies within the nest, or it is an array that is consumed.
  bool need(Operand operand, std::size_t deepest) {
    if (level_of(operand) == 0) {
      return true;
    }
    const Statement* definition = operand->definition;
    if (definition == nullptr || !planned_.insert(operand).second) {
      return true;
    }
    if (const Operand summand = sole_summand(*definition)) {
      const bool possible = need(summand, deepest);
      repeated_.push_back(definition);
      return possible;
    }
    const auto* read = definition->as<ir::Index>();
    const bool is_checked_outside = std::ranges::all_of(
        definition->certificates, [&](Operand each) { return level_of(each) == 0; });
    // The checks on a float guard no read, so they may stay behind. Their certificates are
    // collected.
    const bool is_free_alias =
        definition->is<ir::Alias>() &&
        (is_checked_outside || (!operand->is_array() && is_float(operand->element())));
    const bool is_cheap =
        (read != nullptr && is_checked_outside) || is_free_alias ||
        (optimise::is_speculable(*definition) && !optimise::is_expensive(*definition));
    // Arithmetic from an outer level is collected, or each inner iteration would repeat it. Indices
    // are the exception, since the new nest must see how its reads move through memory.
    const bool is_index = operand->type == ir::Type{Scalar::I64} && is_affine(*definition);
    if (is_cheap && (read != nullptr || is_index || level_of(operand) > deepest ||
                     level_of(operand) == indices_.size())) {
      const Operands inputs = ir::free_variables(*definition);
      const bool possible =
          std::ranges::all_of(inputs, [&](Operand input) { return need(input, deepest); });
      repeated_.push_back(definition);
      return possible;
    }
    exported_.push_back(operand);
    return level_of(operand) <= deepest &&
           std::ranges::all_of(operand->type.shape,
                               [&](Operand size) { return level_of(size) == 0; }) &&
           (!operand->is_array() || !ownership_.is_consumed(operand));
  }

  /// Rebuilds the SOAC at a level without the write. It gains a result for each value in
  /// `exported_` that is bound inside it.
  const Statement* without_write(std::size_t level) {
    ir::Context& context = builder_.context;
    ir::Soac soac = site_.soac(level);
    const bool is_innermost = level + 1 == site_.nest.size();
    const Statement* old = is_innermost ? site_.write : site_.nest[level + 1];
    const Statement* replacement =
        is_innermost ? context.statement(ir::Alias{write_.arrays[0]}, old->results, *old)
                     : without_write(level + 1);
    std::ranges::replace(soac.body.statements, old, replacement);
    auto from_below = replacement->results.begin() + std::ssize(old->results);
    Operands results = site_.nest[level]->results;
    for (const Operand value : exported_) {
      if (level_of(value) > level) {
        const Operand row = level_of(value) == level + 1 ? value : *from_below++;
        soac.body.results.push_back(row);
        soac.outputs.emplace_back();
        results.push_back(context.variable(row->type.array_of(soac.width)));
      }
    }
    return context.statement(std::move(soac), std::move(results), *site_.nest[level]);
  }

  /// Whether the offset of some shifted index uses this one.
  bool is_in_window(Operand index) const {
    return std::ranges::any_of(shifts_, [&](const auto& each) {
      return std::ranges::count(each.second.offset.terms, index, &optimise::Linear::Term::atom) !=
             0;
    });
  }

  /// Emits the sum of the term over the indices that are not part of the position. `chosen` maps
  /// the old nest's indices to the new nest's. Those of a window come first, so that the test
  /// whether an iteration exists stands outside the other sums.
  Operand sum(const ir::OperandMap<Operand>& chosen) {
    Operands window;
    Operands others;
    for (const Operand index : indices_) {
      if (ir::position_of(index, kept_) < 0) {
        (is_in_window(index) ? window : others).push_back(index);
      }
    }
    return sum_over(window, chosen, [&](const ir::OperandMap<Operand>& outer) {
      return if_written(outer, [&](const ir::OperandMap<Operand>& solved) {
        return sum_over(others, solved, [&](const auto& all) { return term(all); });
      });
    });
  }

  using Summand = std::function<Operand(const ir::OperandMap<Operand>& chosen)>;

  Operand sum_over(OperandSpan indices, ir::OperandMap<Operand> chosen, const Summand& summand) {
    if (indices.empty()) {
      return summand(chosen);
    }
    return ir::reduce_over(builder_, width_of(indices[0]), ir::Op::Add,
                           builder_.zeros(write_.values[0]->type), [&](Operand index) {
                             chosen[indices[0]] = index;
                             return sum_over(indices.subspan(1), chosen, summand);
                           });
  }

  /// Solves for the shifted indices that wrote at the chosen position. Gives 0 if there are none.
  Operand if_written(const ir::OperandMap<Operand>& chosen, const Summand& summand) {
    if (!is_shifted()) {
      return summand(chosen);
    }
    ir::OperandMap<Operand> solved = chosen;
    Operand exists = builder_.context.boolean(true);
    for (const auto& [written, shift] : shifts_) {
      solved.erase(written);
      const Operand index = shift.solve(builder_, chosen.at(written), chosen);
      solved[shift.index] = index;
      exists = builder_.both(exists, builder_.in_range(index, width_of(shift.index)));
    }
    return builder_.branch(
        exists, [&] { return Operands{summand(solved)}; },
        [&] { return Operands{builder_.zeros(write_.values[0]->type)}; })[0];
  }

  /// Emits the value that the write added, for one choice of all the indices.
  Operand term(const ir::OperandMap<Operand>& chosen) {
    ir::Rewriter rewriter(builder_);
    for (const auto& [old, index] : chosen) {
      rewriter.substitute(old, index);
    }
    for (std::size_t position = 0; position < exported_.size(); ++position) {
      const OperandSpan indices = OperandSpan(indices_).first(level_of(exported_[position]));
      rewriter.substitute(exported_[position],
                          builder_.index(collected_[position], rewriter.lookup(indices)));
    }
    for (const Statement* statement : repeated_) {
      if (const Operand summand = sole_summand(*statement)) {
        rewriter.substitute(statement->result(), rewriter.lookup(summand));
      } else {
        rewriter.inline_body({{statement}});
      }
    }
    return rewriter.lookup(write_.values[0]);
  }

  Operands position(const ir::OperandMap<Operand>& chosen) const {
    Operands indices = write_.indices;
    for (Operand& index : indices) {
      index = level_of(index) != 0 ? chosen.at(index) : index;
    }
    return indices;
  }

  /// Emits a nest of maps that gives `target` plus the sums. The nest must cover `target`.
  Operand add_by_map(Operand target, ir::OperandMap<Operand>& chosen, int dimension = 0) {
    if (dimension == target->rank()) {
      const Operand total = sum(chosen);
      return is_zero(target) ? total
                             : builder_.plus(builder_.index(target, position(chosen)), total);
    }
    return builder_.map(target->size(dimension), [&](Operand index) {
      chosen[write_.indices[dimension]] = index;
      return Operands{add_by_map(target, chosen, dimension + 1)};
    })[0];
  }

  /// Emits a nest that adds each sum to `target` with one `Accumulate`.
  Operand add_in_place(Operand target, ir::OperandMap<Operand>& chosen, std::size_t dimension = 0) {
    if (dimension == kept_.size()) {
      const Operand total = sum(chosen);
      // The write is not marked as in range: the old nest may have had no iterations, and then its
      // being in range says nothing about this position.
      return builder_.emit(
          ir::Accumulate{
              {target}, position(chosen), {total}, ir::clone(builder_.context, write_.combine)},
          target->type);
    }
    return ir::accumulate_over(builder_, width_of(kept_[dimension]), summing_into(builder_, target),
                               [&](Operand index, const Operands& inner) {
                                 chosen[kept_[dimension]] = index;
                                 return Operands{add_in_place(inner[0], chosen, dimension + 1)};
                               })[0];
  }

  ir::Builder& builder_;
  const Site& site_;
  const ir::Accumulate& write_;
  const ir::Ownership& ownership_;
  Operands indices_;                    ///< The index of each SOAC of the nest, outermost first.
  ir::OperandMap<std::size_t> levels_;  ///< How many of the SOACs enclose a variable's binding.
  Operands kept_;                       ///< The indices that give the position, in its order.
  /// The write's indices that are shifted ones of the nest.
  std::vector<std::pair<Operand, Shift>> shifts_;
  ir::OperandSet planned_;                  ///< The operands that `need` has seen.
  std::vector<const Statement*> repeated_;  ///< What the new nest computes again, in order.
  Operands exported_;   ///< The values that the old nest collects for the new one.
  Operands collected_;  ///< The array that is collected for each of `exported_`.
};

/// Makes one walk over a body, outermost SOAC first, and moves the sites that gain by it. Unless
/// `may_reduce`, it moves only those that become plain maps.
class Gatherer {
 public:
  Gatherer(const ir::Ownership& ownership, optimise::Workspace& workspace, bool may_reduce)
      : ownership_(ownership),
        workspace_(workspace),
        builder_(workspace.context),
        may_reduce_(may_reduce) {}

  ir::Body rewrite(const ir::Body& body) {
    return builder_.body([&] {
      for (const Statement* statement : body.statements) {
        if (!statement->is<ir::Soac>() || !(cut_into_strips(*statement) || gather(*statement))) {
          descend(*statement);
        }
      }
      return body.results;
    });
  }

 private:
  /// Cuts an outermost SOAC into strips (strips.h) if gathering would collect too much to stay in
  /// the cache, and says whether it did. The next round gathers within each strip.
  bool cut_into_strips(const Statement& statement) {
    if (!may_reduce_ || in_soac_ || !workspace_.has_cache() ||
        !only_sums(builder_, *statement.as<ir::Soac>())) {
      return false;
    }
    std::vector<Site> sites;
    for (const ir::BoundOutput& output : ir::outputs_of(statement)) {
      if (output->kind == OutputKind::Accumulate) {
        find_sites({&statement}, output.values[0], sites);
      }
    }
    if (std::ranges::none_of(sites, [&](const Site& site) {
          Gathering gathering(builder_, site, ownership_);
          return gathering.plan() && !gathering.is_shifted() && gathering.collects_much();
        })) {
      return false;
    }
    workspace_.count("sum-in-strips");
    const Operands results = sum_in_strips(builder_, statement);
    for (std::size_t position = 0; position < results.size(); ++position) {
      builder_.bind(ir::Alias{results[position]}, {statement.results[position]});
    }
    return true;
  }

  /// Emits the statement, looking for sites in its bodies.
  void descend(const Statement& statement) {
    const Temporarily inside(in_soac_, in_soac_ || statement.is<ir::Soac>());
    if (const auto* soac = statement.as<ir::Soac>()) {
      for (const ir::Output& output : soac->outputs) {
        for (const Operand parameter : output.parameters) {
          accumulators_[parameter] = parameter;
        }
      }
      ir::trace_accumulators(soac->body, accumulators_);
    }
    builder_.add(ir::with_bodies(workspace_.context, statement,
                                 [&](const ir::Body& inner) { return rewrite(inner); }));
  }

  /// Moves all the sites that can move, one at a time, and says whether there were any.
  bool gather(const Statement& statement) {
    for (const ir::BoundOutput& output : ir::outputs_of(statement)) {
      if (output->kind != OutputKind::Accumulate || output->count != 1 ||
          !is_addition(builder_, output->combiner.lambda)) {
        continue;
      }
      std::vector<Site> sites;
      find_sites({&statement}, output.values[0], sites);
      const bool is_accumulator = accumulators_.contains(output->initial[0]);
      for (const Site& site : sites) {
        Gathering gathering(builder_, site, ownership_);
        if (gathering.plan() && gathering.gains(is_accumulator, output.results[0], may_reduce_)) {
          workspace_.count("gather-sum");
          move_site(statement, gathering, ir::position_of(output.results[0], statement.results),
                    is_accumulator);
          return true;
        }
      }
    }
    return false;
  }

  /// Emits a planned move, and binds the statement's result at `position` to the new nest's.
  void move_site(const Statement& statement, Gathering& gathering, int position,
                 bool is_accumulator) {
    const ir::Body moved = builder_.body([&] { return gathering.emit(position, is_accumulator); });
    // The first statement is the old nest, which may have more sites.
    if (!gather(*moved.statements[0])) {
      descend(*moved.statements[0]);
    }
    builder_.splice({{moved.statements.begin() + 1, moved.statements.end()}});
    builder_.bind(ir::Alias{moved.results[position]}, {statement.results[position]});
  }

  const ir::Ownership& ownership_;
  optimise::Workspace& workspace_;
  ir::Builder builder_;
  bool may_reduce_;
  bool in_soac_ = false;
  ir::OperandMap<Operand> accumulators_;  ///< Its keys are the accumulators of enclosing SOACs.
};

}  // namespace

ir::Program gather_sums(const ir::Program& program, optimise::Workspace& workspace) {
  // Plain maps go first: the simplifier then reads through them, so that a reduction need not
  // collect rows that only repeat a scalar.
  constexpr int most_rounds = 4;
  ir::Program current = program;
  for (const bool may_reduce : {false, true}) {
    for (int round = 0; round < most_rounds; ++round) {
      ir::Ownership ownership(current);
      Gatherer gatherer(ownership, workspace, may_reduce);
      const int before = workspace.total_fired;
      ir::Program next = optimise::map_bodies(
          current, [&](const ir::Body& body) { return gatherer.rewrite(body); });
      const bool changed = workspace.total_fired != before;
      current = changed ? optimise::simplify(next, workspace, optimise::RuleBook::Early)
                        : std::move(next);
      if (!changed) {
        break;
      }
    }
  }
  return current;
}

}  // namespace raido::autodiff
