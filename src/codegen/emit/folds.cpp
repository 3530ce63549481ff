#include <algorithm>

#include "codegen/c/vector_code.h"
#include "codegen/emit/emitter.h"

namespace raido::codegen {

using namespace ir;

namespace {

/// The name in `__atomic_fetch_<name>` of an operator, if it has one.
std::string_view atomic_name(const Accumulate& accumulate) {
  if (accumulate.values.size() != 1 || accumulate.values[0]->is_array() ||
      !is_integer(accumulate.values[0]->element())) {
    return "";
  }
  const std::vector<Op> ops = componentwise_operations(accumulate.combine);
  const bool has_one =
      !ops.empty() && (ops[0] == Op::Add || (ops[0] >= Op::And && ops[0] <= Op::Xor));
  return has_one ? name_of(ops[0]) : "";
}

}  // namespace

Values Emitter::apply(const Lambda& combine, const Values& left, const Values& right) {
  bind(OperandSpan(combine.parameters).first(left.size()), left);
  bind(OperandSpan(combine.parameters).last(right.size()), right);
  return evaluate(combine.body);
}

/// The arrays of `left` receive their results; `set_scalar` is given the others.
void Emitter::combine_into(const Lambda& combine, const Values& left, const Values& right,
                           const std::function<void(std::size_t, const Value&)>& set_scalar) {
  bind(OperandSpan(combine.parameters).first(left.size()), left);
  bind(OperandSpan(combine.parameters).last(right.size()), right);
  const bool in_place = is_elementwise(combine);
  BodyOptions options;
  if (in_place) {
    options.destinations.assign(left.begin(), left.end());
  }
  emit_body(combine.body, options, [&](Values results) {
    // A result may be one of the left operands, which an earlier result would overwrite.
    const bool several_arrays =
        std::count_if(left.begin(), left.end(), std::mem_fn(&Value::is_array)) > 1;
    for (Value& result : results) {
      if (result.is_array() && several_arrays && !in_place) {
        result = duplicate(result);
      }
    }
    for (std::size_t position = 0; position < results.size(); ++position) {
      if (results[position].is_array()) {
        copy(left[position], results[position]);
      } else {
        set_scalar(position, results[position]);
      }
    }
  });
}

void Emitter::fold_into(const Lambda& combine, const Values& state, const Values& right,
                        const Code& mask) {
  Values left = state;
  for (Value& each : left) {
    each = each.is_array() || state.size() == 1 ? each : named(each, "so_far");
  }
  combine_into(combine, left, right, [&](std::size_t position, const Value& result) {
    assign(state[position], result, mask);
  });
}

Values Emitter::new_state(const Values& initial, OperandSpan models) {
  Values state;
  for (std::size_t position = 0; position < initial.size(); ++position) {
    if (initial[position].is_array()) {
      state.push_back(duplicate(initial[position]));
    } else {
      state.push_back(declare(models[position], gang_ != nullptr, initial[position]));
    }
  }
  return state;
}

Values Emitter::scan_lanes(const Lambda& combine, const Values& vectors, const Code& count) {
  const Values state = new_state(vectors, combine.parameters);
  out_.count(
      "0", "__builtin_ctz(RD_LANES)",
      [&](const Code& round) {
        const Code step = out_.constant("rd_u32", "step", "1u << " + round);
        const Code mask = out_.constant(
            "rd_vbool", "active",
            fmt::format("rd_vlt_bool(rd_first_lanes({}), rd_first_lanes({}))", step, count));
        const Temporarily narrowed(gang_->mask, mask);
        out_.branch(count == "RD_LANES" ? "1" : fmt::format("{} < {}", step, count), [&] {
          Values earlier;
          Values later;
          for (const Value& each : state) {
            later.push_back(named(each, "later"));
            earlier.push_back(
                named({each.element,
                       vector_call("permute", each.element, {each.text, "1", "0 - " + step}),
                       Form::Varying},
                      "earlier"));
          }
          const Values combined = apply(combine, earlier, later);
          for (std::size_t position = 0; position < state.size(); ++position) {
            assign(state[position], combined[position], mask);
          }
        });
      },
      true);
  return state;
}

Values Emitter::last_lanes(const Values& vectors, const Code& count) {
  Values scalars;
  for (const Value& each : vectors) {
    scalars.push_back(
        named({each.element, vector_call("lane", each.element, {vector(each), minus(count, "1")})},
              "last"));
  }
  return scalars;
}

void Emitter::emit(const Statement& statement, const Prefix& prefix) {
  const Values carry = carries_.at(&statement);
  const Lambda& combine = prefix.combiner.lambda;
  Values results;
  if (gang_ != nullptr && prefix.index == gang_->soac->index) {
    results = apply(combine, carry, scan_lanes(combine, values(prefix.values), gang_->count));
    for (Value& result : results) {
      result = named(result, "prefix");
    }
    const Values last = last_lanes(results, gang_->count);
    for (std::size_t position = 0; position < carry.size(); ++position) {
      assign(carry[position], last[position]);
    }
  } else {
    fold_into(combine, carry, values(prefix.values));
    for (const Value& each : carry) {
      results.push_back(each.is_array() ? duplicate(each) : named(each, "prefix"));
    }
  }
  bind(statement.results, results);
}

void Emitter::update_elements(const Accumulate& accumulate, const Values& places) {
  const Values given = values(accumulate.values);
  if (accumulate.overwrites()) {
    for (std::size_t position = 0; position < places.size(); ++position) {
      write(places[position], given[position]);
    }
    return;
  }
  Values old;
  for (const Value& place : places) {
    old.push_back(named(read(place), "old"));
  }
  combine_into(accumulate.combine, old, given,
               [&](std::size_t position, const Value& result) { write(places[position], result); });
}

void Emitter::emit(const Statement& statement, const Accumulate& accumulate) {
  const Values arrays = values(accumulate.arrays);
  const Values indices = values(accumulate.indices);
  Values places;
  for (const Value& array : arrays) {
    places.push_back(row(array, indices));
  }
  Value in_range{Scalar::Bool, "1"};
  const bool uniform = std::all_of(indices.begin(), indices.end(), std::mem_fn(&Value::is_uniform));
  for (std::size_t dimension = 0; dimension < indices.size() && !accumulate.in_range; ++dimension) {
    const Value size{Scalar::I64, arrays[0].shape[dimension]};
    const Code test =
        uniform ? fmt::format("((rd_u64){} < (rd_u64){})", indices[dimension].text, size.text)
                : vector_call("lt", Scalar::U64, {vector(indices[dimension]), vector(size)});
    in_range = {Scalar::Bool, dimension == 0 ? test : fmt::format("({} & {})", in_range.text, test),
                uniform ? Form::Uniform : Form::Varying};
  }
  const Code contended = accumulate.overwrites() ? "" : arrays[0].contended;
  const auto unshared = [&] { where(in_range, [&] { update_elements(accumulate, places); }); };
  const auto shared = [&] {
    where(in_range, [&] {
      if (const std::string_view name = atomic_name(accumulate); !name.empty()) {
        out_.line("__atomic_fetch_{}({}, {}, __ATOMIC_RELAXED);", name, places[0].text,
                  text(accumulate.values[0]));
        return;
      }
      const Code lock =
          out_.constant("int*", "lock", fmt::format("rd_lock(worker, {})", places[0].text));
      in_scope([&] { update_elements(accumulate, places); });
      out_.line("rd_unlock({});", lock);
    });
  };
  // Lanes may combine together only where no two of them can have the same place.
  const std::int64_t stride = number_in(places[0].across).value_or(0);
  const bool lanes_apart =
      !arrays[0].is_uniform() || (places[0].form == Form::Linear && !places[0].is_array() &&
                                  stride != 0 && stride > INT32_MIN && stride < INT32_MAX);
  if (gang_ != nullptr && !accumulate.overwrites() && !lanes_apart) {
    serialise(statement);
  } else if (contended.empty()) {
    unshared();
  } else if (gang_ != nullptr) {
    out_.branch(fmt::format("RD_UNLIKELY({})", contended), [&] { serialise(statement); }, unshared);
  } else {
    out_.branch(fmt::format("RD_UNLIKELY({})", contended), shared, unshared);
  }
  bind(statement.results, arrays);
}

}  // namespace raido::codegen
