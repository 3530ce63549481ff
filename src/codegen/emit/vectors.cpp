#include <algorithm>

#include "codegen/c/vector_code.h"
#include "codegen/emit/emitter.h"

namespace raido::codegen {

using namespace ir;

namespace {

bool keeps_lanes_apart(const Sink& sink) {
  return sink.output->kind == OutputKind::Reduce && sink.output->combiner.commutative &&
         !has_array(sink.output.values);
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

void Emitter::in_gang(const Statement& soac, const Code& first, const Code& count, bool inside,
                      const std::function<void(const Value&)>& contents) {
  made_.uses_vectors = true;
  const Code mask = count == "RD_LANES" ? ""
                                        : out_.constant("rd_vbool", "active",
                                                        fmt::format("rd_first_lanes({})", count));
  const Plan& plan = planner_.plan(soac);
  Gang gang{soac.as<Soac>(),
            inside ? &plan.interior_lanes : &plan.lanes,
            count,
            mask,
            mask,
            inside ? &plan.interior : nullptr};
  const Temporarily current(gang_, &gang);
  in_scope([&] { contents({Scalar::I64, first, Form::Linear, "1"}); });
}

/// The iterations from `begin` below `end` that are in the interior, as an `rd_interval`.
Code Emitter::interior_interval(const Sweep& sweep) {
  const Interior& interior = planner_.plan(*sweep.statement).interior;
  Codes inputs;
  for (const Operand input : interior.inputs) {
    inputs.push_back(text(input));
  }
  Code interval =
      out_.variable("rd_interval", "interior", fmt::format("{{{}, {}}}", sweep.begin, sweep.end));
  for (const auto& [sign, offset, at_least, limit] : interior.bounds) {
    out_.line("rd_restrict(&{}, {}, {}, {}, {});", interval, sign, with_inputs(offset, inputs),
              at_least, with_inputs(limit, inputs));
  }
  return interval;
}

/// The interior runs without edge tests: its whole gangs without masks where the body is small,
/// and the rest under one. Other iterations take general code, which is scalar if they are few.
///
///     while (i < end) {
///       if (i is in the interior) { whole gangs...; masked gangs... } else general code
///     }
///
/// Commutative reductions accumulate in each lane, and fold the lanes at the end.
void Emitter::emit_vector_sweep(const Sweep& sweep) {
  const Statement& statement = *sweep.statement;
  const Soac& soac = sweep.soac();
  const Plan& plan = planner_.plan(statement);
  const bool has_edges = !plan.interior.bounds.empty();
  const bool is_narrow = soac.width->is_constant() && soac.width->constant.integer() < 16;
  // General vector code can take the interior's last gang too.
  const bool edges_take_rest = has_edges && !plan.has_scalar_edges;
  const bool has_whole_gangs =
      edges_take_rest || (!is_narrow && size_of(soac.body) <= 16 && !has_loops(soac.body));
  const int sets = has_whole_gangs ? accumulator_sets(sweep) : 1;
  remark(statement, "Vectorised", "vectorised");
  if (has_edges) {
    remark(statement, "Interior", "its interior runs without edge tests");
  }
  if (!plan.lanes.staged.empty()) {
    remark(statement, "Staged", "rows are transposed into the lanes");
  }

  const std::vector<Values> partials = declare_partials(sweep, sets);
  const Code next = out_.variable("rd_i64", "next", sweep.begin);
  const auto gang = [&](const Code& count, bool inside, const Code& set) {
    const Code first = out_.constant("rd_i64", "i", next);
    in_gang(statement, first, count, inside, [&](const Value& index) {
      stage_rows(first);
      emit_iteration(sweep, index, [&](std::size_t position, const Values& given) {
        reduce_gang(sweep.sinks[position], partial_set(partials[position], set), given);
      });
    });
    out_.line("{} += {};", next, count);
  };
  const auto masked_gang = [&](const Code& end, bool inside) {
    gang(out_.constant("rd_i64", "count", fmt::format("rd_min_i64(RD_LANES, {} - {})", end, next)),
         inside, "0");
  };
  const auto interior = [&](const Code& end) {
    if (has_whole_gangs) {
      out_.block(
          fmt::format("while ({} <= {} - {})", next, end, times(std::to_string(sets), "RD_LANES")),
          [&] {
            out_.count(
                "0", std::to_string(sets), [&](const Code& set) { gang("RD_LANES", true, set); },
                true);
          });
    }
    if (!edges_take_rest) {
      out_.block(fmt::format("while ({} < {})", next, end), [&] { masked_gang(end, true); });
    }
  };
  if (has_edges) {
    const Code interval = interior_interval(sweep);
    out_.block("for (;;)", [&] {
      out_.branch(fmt::format("{} >= {}.begin", next, interval),
                  [&] { interior(interval + ".end"); });
      out_.line("if ({} >= {}) break;", next, sweep.end);
      if (plan.has_scalar_edges) {
        emit_scalar_iteration(sweep, named({Scalar::I64, next + "++"}, "i"));
      } else {
        masked_gang(sweep.end, false);
      }
    });
  } else {
    interior(sweep.end);
  }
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
  if (has_array(sink.output.values)) {
    each_lane(given, [&](const Values& one_lane) { fold_into(combine, sink.targets, one_lane); });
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
    in_gang(*sweep.statement, "0", "RD_LANES", false, [&](const Value& /*index*/) {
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
