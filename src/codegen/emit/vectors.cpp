#include <algorithm>

#include "codegen/c/vector_code.h"
#include "codegen/emit/emitter.h"

namespace raido::codegen {

using namespace ir;

namespace {

bool keeps_lanes_apart(const Sink& sink) {
  return sink.output->kind == OutputKind::Reduce && sink.output->combiner.commutative;
}

/// How many sets of accumulators it takes to hide the latency of the reductions.
int accumulator_sets(const Sweep& sweep) {
  int registers = 0;
  for (const Sink& sink : sweep.sinks) {
    for (const Value& target : keeps_lanes_apart(sink) ? sink.targets : Values()) {
      registers += size_in_bytes(target.element) == 8 ? 2 : 1;
    }
  }
  const Soac& soac = sweep.soac();
  const bool is_short = soac.width->is_constant() && soac.width->constant.integer() < 128;
  if (registers == 0 || is_short || size_of(soac.body) > 10 || has_loops(soac.body)) {
    return 1;
  }
  return std::max(1, 4 / registers);
}

}  // namespace

Code Emitter::estimate(const Cost& cost, const Statement& soac) const {
  const OperandSet outside = free_set(soac);
  return cost.code([&](Operand size) {
    return outside.contains(size) ? std::optional(text(size)) : std::nullopt;
  });
}

/// Whether to take the vector version of a SOAC.
Code Emitter::choose_version(const Statement& soac, bool threaded) {
  const Plan& plan = planner_.plan(soac);
  if (plan.strategy == Strategy::Scalar) {
    remark(soac, "Scalar", fmt::format("not vectorised: {}", plan.reason));
    return "0";
  }
  if (plan.strategy == Strategy::Vector) {
    return "1";
  }
  return out_.constant(
      "bool", "vectorises",
      fmt::format("rd_prefers_lanes({}, {}, {}, {}, {})", text(soac.as<Soac>()->width),
                  threaded ? "worker->threads" : "1", estimate(plan.per_gang, soac),
                  estimate(plan.per_iteration, soac), estimate(plan.footprint, soac)));
}

void Emitter::stage_rows(const Code& first) {
  for (const StagedRows& rows : gang_->lanes->staged) {
    Value array = value(rows.array);
    // The body may check its indices only later, so rows that do not exist are left out.
    Code count = fmt::format("rd_min_i64({}, {})", gang_->count,
                             minus(array.shape[rows.leading.size()], first));
    for (const Value& index : values(rows.leading)) {
      count = fmt::format("((rd_u64){} < (rd_u64){} ? {} : 0)", index.text, array.shape[0], count);
      array = row(array, index);
    }
    const Value source = row(array, {Scalar::I64, first});
    if (!source.is_dense() || source.element == Scalar::Unit) {
      gang_->staged.emplace_back();
      continue;
    }
    const Value local = allocate(source.element, source.shape, "staged", true);
    out_.line("rd_transpose({}, RD_LANES, {}, {}, {}, {}, {});", local.text, source.text,
              array.strides[0], count, product(source.shape), size_in_bytes(source.element));
    gang_->staged.emplace_back(local);
    gang_->staged.back()->block.clear();
  }
}

void Emitter::in_gang(const Statement& soac, const Code& first, const Code& count,
                      const Interior* interior, const std::function<void(const Value&)>& contents) {
  made_.uses_vectors = true;
  const Code mask = count == "RD_LANES" ? ""
                                        : out_.constant("rd_vbool", "active",
                                                        fmt::format("rd_first_lanes({})", count));
  Gang gang{soac.as<Soac>(), &planner_.plan(soac).lanes, count, mask, mask, interior};
  const Temporarily current(gang_, &gang);
  in_scope([&] { contents({Scalar::I64, first, Form::Linear, "1"}); });
}

/// Whole gangs in the interior run without masks or edge tests, and the rest in general code:
///
///     for (i = begin; i < end; i += lanes) {
///       for (; interior.begin <= i && i + lanes <= interior.end; i += lanes) whole gang
///       if (i < end) general gang
///     }
///
/// Commutative reductions accumulate in each lane, and fold the lanes at the end.
void Emitter::emit_vector_sweep(const Sweep& sweep) {
  const Statement& statement = *sweep.statement;
  const Soac& soac = sweep.soac();
  const Interior interior = find_interior(statement, context_, [&](Operand x) { return text(x); });
  const int size = size_of(soac.body);
  const bool is_narrow = soac.width->is_constant() && soac.width->constant.integer() < 16;
  const bool splits =
      !is_narrow && (interior.bounds.empty() ? size <= 24 && !has_loops(soac.body) : size <= 600);
  const int sets = splits ? accumulator_sets(sweep) : 1;
  remark(statement, "Vectorised", "vectorised");
  if (splits && !interior.bounds.empty()) {
    remark(statement, "Interior", "its interior runs without edge tests");
  }
  if (!planner_.plan(statement).lanes.staged.empty()) {
    remark(statement, "Staged", "rows are transposed into the lanes");
  }

  const std::vector<Values> partials = declare_partials(sweep, sets);
  const Code next = out_.variable("rd_i64", "next", sweep.begin);
  const auto gang = [&](const Code& count, const Interior* facts, const Code& set) {
    const Code first =
        out_.constant("rd_i64", soac.index->hint.empty() ? "i" : soac.index->hint.text(), next);
    in_gang(statement, first, count, facts, [&](const Value& index) {
      stage_rows(first);
      emit_iteration(sweep, index, [&](std::size_t position, const Values& given) {
        reduce_gang(sweep.sinks[position], partial_set(partials[position], set), given);
      });
    });
    out_.line("{} += RD_LANES;", next);
  };
  const Code inside = out_.variable("rd_interval", "interior", fmt::format("{{0, {}}}", sweep.end));
  for (const Interior::Bound& bound : splits ? interior.bounds : std::vector<Interior::Bound>()) {
    out_.line("rd_restrict(&{}, {}, {}, {}, {});", inside, bound.sign, bound.offset, bound.at_least,
              bound.limit);
  }
  out_.block(fmt::format("while ({} < {})", next, sweep.end), [&] {
    if (splits) {
      out_.branch(interior.bounds.empty() ? "1" : fmt::format("{} >= {}.begin", next, inside), [&] {
        out_.block(fmt::format("while ({} <= {}.end - {} * RD_LANES)", next, inside, sets), [&] {
          if (sets == 1) {
            gang("RD_LANES", &interior, "0");
          } else {
            out_.count(
                "0", std::to_string(sets),
                [&](const Code& set) { gang("RD_LANES", &interior, set); }, true);
          }
        });
      });
      out_.line("if ({} >= {}) break;", next, sweep.end);
    }
    gang(out_.constant("rd_i64", "count",
                       fmt::format("rd_min_i64(RD_LANES, {} - {})", sweep.end, next)),
         nullptr, "0");
  });
  fold_partials(sweep, partials, sets);
}

/// For each sink, arrays of `sets` vector accumulators, if it keeps lanes apart.
std::vector<Values> Emitter::declare_partials(const Sweep& sweep, int sets) {
  std::vector<Values> partials;
  for (const Sink& sink : sweep.sinks) {
    Values& accumulators = partials.emplace_back();
    for (const Value& neutral :
         keeps_lanes_apart(sink) ? values(sink.output->combiner.neutral) : Values()) {
      accumulators.push_back({neutral.element, out_.name("partial"), Form::Varying});
      if (neutral.element != Scalar::Unit) {
        out_.line("{} {}[] = {{{}}};", vector_type(neutral.element), accumulators.back().text,
                  comma_separated(Codes(sets, vector(neutral))));
      }
    }
  }
  return partials;
}

Values Emitter::partial_set(Values partials, const Code& set) {
  for (Value& each : partials) {
    each.text += "[" + set + "]";
  }
  return partials;
}

void Emitter::reduce_gang(const Sink& sink, const Values& partials, const Values& given) {
  const Lambda& combine = sink.output->combiner.lambda;
  if (keeps_lanes_apart(sink)) {
    fold_into(combine, partials, given, gang_->mask);
    return;
  }
  const Values folded = last_lanes(scan_lanes(combine, given, gang_->count), gang_->count);
  const Temporarily scalar_code(gang_, nullptr);
  fold_into(combine, sink.targets, folded);
}

void Emitter::fold_partials(const Sweep& sweep, const std::vector<Values>& partials, int sets) {
  for (std::size_t position = 0; position < partials.size(); ++position) {
    const Sink& sink = sweep.sinks[position];
    if (!keeps_lanes_apart(sink)) {
      continue;
    }
    const Lambda& combine = sink.output->combiner.lambda;
    const Values first = partial_set(partials[position], "0");
    Values folded;
    in_gang(*sweep.statement, "0", "RD_LANES", nullptr, [&](const Value& /*index*/) {
      out_.count(
          "1", std::to_string(sets),
          [&](const Code& set) { fold_into(combine, first, partial_set(partials[position], set)); },
          true);
      // Each lane takes in the one half, a quarter, an eighth of the way round.
      out_.count(
          "0", "__builtin_ctz(RD_LANES)",
          [&](const Code& round) {
            Values others;
            for (const Value& each : first) {
              others.push_back(named({each.element,
                                      vector_call("permute", each.element,
                                                  {each.text, "1", "RD_LANES / 2 >> " + round}),
                                      Form::Varying},
                                     "other"));
            }
            fold_into(combine, first, others);
          },
          true);
      folded = last_lanes(first, "1");
    });
    fold_into(combine, sink.targets, folded);
  }
}

}  // namespace raido::codegen
