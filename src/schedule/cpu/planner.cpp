#include "schedule/cpu/planner.h"

#include <algorithm>
#include <cmath>

#include "schedule/cpu/estimator.h"

namespace raido::schedule::cpu {

using namespace ir;

namespace {

/// Above this many statements, vector code takes the C compiler too long.
constexpr int largest_vector_body = 2500;
/// Above this many, a second version for short widths is not worth compiling.
constexpr int largest_short_body = 40;
/// Above this many, neither is a second version of a nest of maps.
constexpr int largest_doubled_body = 80;
/// The cycles that calling a task, and reading back masked stores, add to a short vector loop.
constexpr double short_loop_allowance = 20;
/// Each level of a nest may have a version in lanes, and each holds all the levels below.
constexpr int deepest_vector_nest = 7;

bool has_more_levels(const Body& body, int levels) {
  bool found = levels < 0;
  for (const Statement* each : body.statements) {
    for_each_body(*each, [&](const Body& inner) {
      found = found || has_more_levels(inner, each->is<Soac>() ? levels - 1 : levels);
    });
  }
  return found;
}

}  // namespace

const Choice& Planner::choose(const Statement& statement) {
  const auto [entry, is_new] = choices_.try_emplace(&statement);
  Choice& choice = entry->second;
  if (!is_new) {
    return choice;
  }
  const Soac& soac = *statement.as<Soac>();
  Estimator scalar(*this);
  choice.per_iteration = scalar.of(soac.body) + 0.5;
  choice.largest_parallel_part = scalar.largest_parallel_part;
  for (const BoundOutput& output : outputs_of(statement)) {
    if (output->kind == OutputKind::Reduce) {
      choice.per_iteration += scalar.folding(output->combiner.lambda);
    } else if (output->kind != OutputKind::Accumulate) {
      choice.per_iteration += scalar.moving(output.values.back()->type, Spread::Uniform, true);
    }
  }
  choice.total = choice.per_iteration * soac.width;
  choice.lanes = analyse_lanes(statement, flow, processor);
  choice.reason = choice.lanes.obstacle;
  if (choice.reason.empty() && size_of(soac.body) > largest_vector_body) {
    choice.reason = "its body is too large";
  }
  if (choice.reason.empty() && has_more_levels(soac.body, deepest_vector_nest)) {
    choice.reason = "it has too many levels of loops inside";
  }
  if (choice.reason.empty()) {
    compare_with_lanes(statement, choice);
  }
  return choice;
}

double Planner::cost_of_call(Name function) {
  // A recursive call finds the entry that stands in while its function is estimated.
  const auto [entry, is_new] = function_costs_.try_emplace(function, 1000);
  if (is_new) {
    entry->second = Estimator(*this).of(flow.function(function).body).typical() + 15;
  }
  return entry->second;
}

Cost Planner::estimate_gang(const Statement& statement, const Lanes& lanes,
                            const InteriorFacts& interior, Choice& choice) {
  Estimator vector(*this, &lanes, &interior);
  Cost& per_gang = choice.per_gang = vector.of(statement.as<Soac>()->body) + 1;
  Cost at_end = 2;
  for (const StagedRows& rows : lanes.staged) {
    const Type row = rows.array->type.row(static_cast<int>(rows.leading.size()) + 1);
    per_gang += vector.allocating(row) + vector.moving(row, Spread::Strided, false);
  }
  for (const BoundOutput& output : outputs_of(statement)) {
    const Combiner& combiner = output->combiner;
    const Operand last = output.values.back();
    if (folds_rows_in_lanes(*output.output)) {
      per_gang += vector.of(combiner.lambda.body);
      for (const Operand row : output.values) {
        per_gang += vector.moving(row->type, lanes.accesses.spread(row), false);
      }
      at_end += Estimator(*this).folding(combiner.lambda) * (4.0 * processor.lanes);
    } else if (output->kind == OutputKind::Reduce && has_array(output.values)) {
      per_gang += Estimator(*this).folding(combiner.lambda) * (2.0 * processor.lanes);
    } else if (output->kind == OutputKind::Reduce) {
      per_gang +=
          vector.of(combiner.lambda.body) + (combiner.commutative ? 0 : 4.0 * output->count);
      at_end += vector.scanning(combiner.lambda) * (combiner.commutative ? 1.0 : 3.0);
    } else if (output->kind != OutputKind::Accumulate) {
      Spread address = Spread::Scattered;
      if (!last->is_array()) {
        address = Spread::Consecutive;
      } else if (is_small_product(last->type.shape, processor.widest_spacing, flow)) {
        address = Spread::Spaced;
      } else if (lanes.accesses.spread(last) == Spread::Consecutive) {
        address = Spread::Strided;
      }
      per_gang += vector.moving(last->type, address, true);
    }
  }
  choice.footprint = vector.footprint;
  return at_end;
}

/// Like `estimate_gang`, for the interior if there is one. It also decides how the edges run.
Cost Planner::estimate_vector_loop(const Statement& statement, Choice& choice) {
  const Operand width = statement.as<Soac>()->width;
  if (!width->is_constant() || width->constant.number() > 2 * processor.lanes) {
    choice.interior = find_interior(statement, flow, context_);
  }
  Cost at_end = estimate_gang(statement, choice.lanes, {}, choice);
  if (choice.interior.bounds.empty()) {
    return at_end;
  }
  choice.has_scalar_edges =
      choice.interior.has_thin_edges ||
      choice.per_gang.typical() > choice.per_iteration.typical() * processor.lanes;
  const Lanes inside = analyse_lanes(statement, flow, processor, choice.interior.known);
  at_end = estimate_gang(statement, inside, choice.interior, choice);
  return at_end + (choice.has_scalar_edges ? choice.per_iteration * 2.0 : choice.per_gang);
}

/// Whether the SOAC only builds rows, with a map that is vectorised and long. A version in which it
/// had the lanes itself would double that code, and gain only on rows of a few elements.
bool Planner::leaves_lanes_to_rows(const Soac& soac) {
  const auto inner = std::ranges::find_if(soac.body.statements, &Statement::is<Soac>);
  if (!is_map(soac) || inner == soac.body.statements.end() ||
      (*inner)->results != soac.body.results) {
    return false;
  }
  const Soac& rows = *(*inner)->as<Soac>();
  return is_map(rows) && !rows.width->is_constant() && size_of(rows.body) > largest_doubled_body &&
         size_of(soac.body) < 2 * size_of(rows.body) && choose(**inner).verdict == Verdict::Vector;
}

void Planner::compare_with_lanes(const Statement& statement, Choice& choice) {
  const Soac& soac = *statement.as<Soac>();
  const double lanes = processor.lanes;
  const Cost at_end = estimate_vector_loop(statement, choice);
  // A loop with SOACs inside must win clearly, since it takes the lanes and threads from them.
  const bool nests = contains(soac.body, &Statement::is<Soac>);
  const double width = soac.width->is_constant() ? soac.width->constant.number() : 1024;
  const auto wins_at = [&](double outer_size, double inner_size) {
    const auto value = [&](const Cost& cost) {
      return cost.with(soac.width, outer_size).at(inner_size);
    };
    const double vector = value(choice.per_gang) * std::ceil(outer_size / lanes) + value(at_end);
    return vector * (nests ? 1.6 : 1.2) < value(choice.per_iteration) * outer_size;
  };
  const auto wins = [&](double inner_size) { return wins_at(width, inner_size); };
  // Where the loops inside are as long as this one, they are short only if it is.
  const bool wins_if_short = nests && !soac.width->is_constant() && wins_at(lanes, 8);
  const bool is_asked = statement.attributes.has(Attributes::Vectorise);
  if (!is_asked && ((!wins(8) && !wins(200) && !wins_if_short) || leaves_lanes_to_rows(soac))) {
    choice.reason = nests ? "a loop inside it is the better one" : "vector code would be slower";
    return;
  }
  const auto is_rival = [&](const Statement& each) {
    return each.is<Soac>() && (choose(each).verdict != Verdict::Scalar ||
                               each.as<Soac>()->schedule == Schedule::Parallel);
  };
  const bool is_clear = is_asked || (wins(8) && wins(200) && !contains(soac.body, is_rival));
  choice.verdict = is_clear ? Verdict::Vector : Verdict::Either;
  const Cost total =
      at_end + (soac.width->is_constant()
                    ? choice.per_gang * std::ceil(width / lanes)
                    : choice.per_gang * (1 / lanes) * soac.width + choice.per_gang * 0.6);
  if (is_clear || total.typical() < choice.total.typical()) {
    choice.total = total;
  }
  if (!soac.width->is_constant() && !has_loops(soac.body) &&
      size_of(soac.body) <= largest_short_body) {
    const double set_up = (choice.per_gang + at_end).typical() + short_loop_allowance;
    const double saving = choice.per_iteration.typical() - choice.per_gang.typical() / lanes;
    // A loop that gathers saves so little on each element that it may need more than one gang.
    const double longest = choice.per_gang.typical() > processor.gather ? 2 * lanes : lanes - 1;
    choice.short_width = static_cast<int>(std::min(set_up / std::max(saving, 0.1), longest));
  }
}

}  // namespace raido::schedule::cpu
