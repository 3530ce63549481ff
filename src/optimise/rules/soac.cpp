// The simplifier's rules for SOACs, prefixes and thresholds.

#include <algorithm>

#include "ir/soacs.h"
#include "optimise/simplifier.h"

namespace raido::optimise {
namespace {

using ir::OutputKind;
using ir::Soac;

/// Emits `soac` with new result variables, typed like the statement's.
Operands rebind(Simplifier& simplifier, const Statement& statement, Soac soac) {
  return simplifier.bind(std::move(soac), simplifier.context.variables_like(statement.results));
}

/// soac i < alias n  =>  soac i < n, under the alias's certificates
Replacement width_alias(Simplifier& simplifier, const Statement& statement, const Soac& operation) {
  Soac soac = operation;
  soac.width = simplifier.through_alias(operation.width);
  return soac.width != nullptr ? Replacement(rebind(simplifier, statement, std::move(soac)))
                               : std::nullopt;
}

/// reduce (\(a, b) (c, d) -> (a + c, b * d))  =>  (reduce (+), reduce (*))
/// Likewise for histograms and scatters. Each part is marked commutative if its operation is, and
/// an unused part can go. A SOAC keeps its body; only its outputs are split.
Replacement split_outputs(Simplifier& simplifier, const Statement& statement,
                          const Soac& operation) {
  std::vector<ir::Output> outputs;
  bool changed = false;
  for (const ir::Output& output : operation.outputs) {
    const std::vector<ir::Op> operations = ir::componentwise_operations(output.combiner.lambda);
    const bool scatters = output.kind == OutputKind::Accumulate && output.combiner.empty();
    const bool is_final = output.count == 1 && (operations.empty() || output.combiner.commutative ||
                                                !ir::is_commutative(operations[0]));
    if (is_final || (operations.empty() && !scatters)) {
      outputs.push_back(output);
      continue;
    }
    changed = true;
    for (int position = 0; position < output.count; ++position) {
      ir::Output& part =
          outputs.emplace_back(ir::Output{.kind = output.kind, .depth = output.depth});
      if (!scatters) {
        const Operand neutral = output.combiner.neutral[position];
        part.combiner = {simplifier.binary_lambda(operations[position], neutral->element()),
                         {neutral},
                         output.combiner.commutative || ir::is_commutative(operations[position])};
      }
      if (output.kind == OutputKind::Accumulate) {
        part.parameters = {output.parameters[position]};
        part.initial = {output.initial[position]};
      }
    }
  }
  if (!changed) {
    return std::nullopt;
  }
  return rebind(
      simplifier, statement,
      {operation.width, operation.index, operation.body, std::move(outputs), operation.schedule});
}

/// Whether the operator only maps commutative scalar operations over rows, at any depth.
bool maps_commuting_operator(ir::Context& context, const ir::Lambda& combine) {
  ir::Builder aside(context);
  const std::optional<ir::Lambda> inner = ir::element_operator(aside, combine);
  if (!inner) {
    return false;
  }
  const std::vector<ir::Op> operations = ir::componentwise_operations(*inner);
  return operations.empty() ? maps_commuting_operator(context, *inner)
                            : std::ranges::all_of(operations, ir::is_commutative);
}

/// reduce (map2 (+))  =>  reduce_comm (map2 (+))
Replacement commute_rows(Simplifier& simplifier, const Statement& statement,
                         const Soac& operation) {
  for (const ir::Output& output : operation.outputs) {
    if (output.kind != OutputKind::Reduce || output.combiner.commutative) {
      continue;
    }
    if (maps_commuting_operator(simplifier.context, output.combiner.lambda)) {
      Soac soac = operation;
      soac.outputs[&output - operation.outputs.data()].combiner.commutative = true;
      return rebind(simplifier, statement, std::move(soac));
    }
  }
  return std::nullopt;
}

/// scan (\(a, b) (c, d) -> (a + c, b * d))  =>  (scan (+), scan (*))
/// This is `split_outputs` for a `Prefix`.
Replacement split_prefix(Simplifier& simplifier, const Statement& statement,
                         const ir::Prefix& operation) {
  const std::vector<ir::Op> operations = ir::componentwise_operations(operation.combiner.lambda);
  if (operations.empty() || (operations.size() == 1 && (operation.combiner.commutative ||
                                                        !ir::is_commutative(operations[0])))) {
    return std::nullopt;
  }
  Operands results;
  for (std::size_t position = 0; position < operations.size(); ++position) {
    const ir::Type& type = statement.results[position]->type;
    ir::Combiner part{simplifier.binary_lambda(operations[position], type.element),
                      {operation.combiner.neutral[position]},
                      ir::is_commutative(operations[position])};
    results.push_back(simplifier.emit(
        ir::Prefix{operation.index, {operation.values[position]}, std::move(part)}, type));
  }
  return results;
}

/// If `row` is `a[soac.index]`, or a copy of that, gives the read; otherwise null. The array `a`
/// must be bound outside the SOAC and have as many rows as the SOAC has iterations.
Operand copied_array(const Soac& soac, Operand row) {
  if (const auto* copy = ir::defined_by<ir::Copy>(row);
      copy != nullptr && row->definition->certificates.empty()) {
    row = copy->array;
  }
  const auto* read = ir::defined_by<ir::Index>(row);
  const auto is_outer = [&](Operand operand) { return operand->id < soac.index->id; };
  return read != nullptr && read->indices == Operands{soac.index} && is_outer(read->array) &&
                 read->array->size() == soac.width &&
                 std::ranges::all_of(row->definition->certificates, is_outer)
             ? row
             : nullptr;
}

/// map (\i -> a[i]) (indices a)  =>  copy a
Replacement identity_map(Simplifier& simplifier, const Statement& /*statement*/,
                         const Soac& operation) {
  const auto is_copied = [&](Operand row) { return copied_array(operation, row) != nullptr; };
  if (!ir::is_map(operation) || !std::ranges::all_of(operation.body.results, is_copied)) {
    return std::nullopt;
  }
  Operands results;
  for (const Operand row : operation.body.results) {
    const Operand read = copied_array(operation, row);
    simplifier.inherit_certificates(read);
    results.push_back(simplifier.copy(ir::defined_by<ir::Index>(read)->array));
  }
  return results;
}

/// map (\x -> copy (f x))  =>  map (\x -> f x), since collecting a row copies it anyway
Replacement collect_without_copy(Simplifier& simplifier, const Statement& statement,
                                 const Soac& operation) {
  for (const ir::BoundOutput& output : ir::outputs_of(statement)) {
    const Operand row = output.values[0];
    const auto* copy =
        output->kind == OutputKind::Collect ? ir::defined_by<ir::Copy>(row) : nullptr;
    if (copy != nullptr && row->id > operation.index->id && row->definition->certificates.empty() &&
        copy->array->type == row->type && !simplifier.ownership.is_consumed(copy->array)) {
      Soac soac = operation;
      soac.body.results[output.values.data() - operation.body.results.data()] = copy->array;
      return rebind(simplifier, statement, std::move(soac));
    }
  }
  return std::nullopt;
}

/// The accumulator, if `version` is that under checks that stand outside the SOAC; otherwise
/// `version`. Adds those checks to `certificates`.
Operand unchecked_version(const Soac& soac, Operand version, Operands& certificates) {
  const auto* alias = ir::defined_by<ir::Alias>(version);
  const auto is_inner = [&](Operand certificate) {
    return std::ranges::count(soac.body.statements, certificate->definition) != 0;
  };
  if (alias == nullptr || std::ranges::any_of(version->definition->certificates, is_inner)) {
    return version;
  }
  ir::append(certificates, version->definition->certificates);
  return alias->value;
}

/// soac i < n with accumulator a, never written  =>  a, and the SOAC without that output
Replacement drop_idle_accumulator(Simplifier& simplifier, const Statement& statement,
                                  const Soac& operation) {
  for (const ir::BoundOutput& output : ir::outputs_of(statement)) {
    Operands certificates;
    const auto is_unchanged = [&](Operand version, Operand parameter) {
      return unchecked_version(operation, version, certificates) == parameter;
    };
    if (output->kind != OutputKind::Accumulate ||
        !std::ranges::equal(output.values, output->parameters, is_unchanged)) {
      continue;
    }
    Soac soac = operation;
    soac.outputs.erase(soac.outputs.begin() + (output.output - operation.outputs.data()));
    const auto values =
        soac.body.results.begin() + (output.values.data() - operation.body.results.data());
    soac.body.results.erase(values, values + output->count);
    Operands results = simplifier.context.variables_like(statement.results);
    const auto at = output.results.data() - statement.results.data();
    results.erase(results.begin() + at, results.begin() + at + output->count);
    soac.body = ir::backward_slice(soac.body, soac.body.results);
    const bool is_used = std::ranges::any_of(ir::free_variables(soac.body), [&](Operand free) {
      return ir::position_of(free, output->parameters) >= 0;
    });
    if (is_used) {
      continue;
    }
    results = results.empty() ? results : simplifier.bind(std::move(soac), results);
    const ir::Under under(simplifier, certificates);
    Operands unchanged = output->initial;
    for (Operand& array : unchanged) {
      array = simplifier.alias(array, array->type);
    }
    results.insert(results.begin() + at, unchanged.begin(), unchanged.end());
    return results;
  }
  return std::nullopt;
}

/// Whether the sizes are the same, or one of the certificates says that they are.
bool is_certified_equal(Operand left, Operand right, const Operands& certificates) {
  return left == right || std::ranges::any_of(certificates, [&](Operand certificate) {
           const auto* check = ir::defined_by<ir::Assert>(certificate);
           const auto* test = check ? ir::defined_by(ir::Op::Eq, check->condition) : nullptr;
           return test != nullptr &&
                  std::ranges::is_permutation(test->operands, Operands{left, right});
         });
}

/// If the statement reads `(a ++ b)[soac.index]`, where `a` and `b` are each half as long as the
/// SOAC is wide, gives their size; otherwise null.
Operand size_of_halves(const Soac& soac, const Statement& statement) {
  const auto* read = statement.as<ir::Index>();
  const auto* concat = read != nullptr ? ir::defined_by<ir::Concat>(read->array) : nullptr;
  const auto is_outer = [&](Operand operand) { return operand->id < soac.index->id; };
  const bool reads_halves =
      concat != nullptr && read->indices == Operands{soac.index} && is_outer(read->array) &&
      std::ranges::all_of(statement.certificates, is_outer) && concat->arrays.size() == 2 &&
      concat->arrays[0]->size() == concat->arrays[1]->size() &&
      is_certified_equal(read->array->size(), soac.width, statement.certificates);
  return reads_halves ? concat->arrays[0]->size() : nullptr;
}

/// scatter d (is ++ js) (xs ++ ys)  =>  for each i, write xs[i] at is[i] and ys[i] at js[i]
/// Applies to halves of one size, and to histograms too. The maps that make the halves can then
/// fuse with the writes, as in a step of a Fourier transform or a sorting network. It must not run
/// before differentiation, which expects a scatter to write once in each iteration.
Replacement write_halves_together(Simplifier& simplifier, const Statement& statement,
                                  const Soac& operation) {
  constexpr std::size_t longest_body = 40;
  const auto accumulates = [](const ir::Output& output) {
    return output.kind == OutputKind::Accumulate;
  };
  const std::vector<const Statement*>& body = operation.body.statements;
  if (body.size() > longest_body || operation.schedule != ir::Schedule::Undecided ||
      !std::ranges::all_of(operation.outputs, accumulates) || ir::is_stream(operation)) {
    return std::nullopt;
  }
  const auto read = std::ranges::find_if(
      body, [&](const Statement* each) { return size_of_halves(operation, *each) != nullptr; });
  if (read == body.end() || ir::contains(operation.body, iterates)) {
    return std::nullopt;
  }
  const Operand half = size_of_halves(operation, **read);
  const ir::Under under(simplifier, (*read)->certificates);
  Soac soac{half, simplifier.context.variable({Scalar::I64}), {}, operation.outputs};
  Operands old_parameters;
  Operands accumulators;
  for (ir::Output& output : soac.outputs) {
    ir::append(old_parameters, output.parameters);
    output.parameters = simplifier.context.variables_like(output.parameters);
    ir::append(accumulators, output.parameters);
  }
  soac.body = simplifier.body([&] {
    for (const Operand index : {soac.index, simplifier.plus(soac.index, half)}) {
      Walk walk(simplifier);
      walk.substitute(operation.index, index);
      walk.substitute(old_parameters, accumulators);
      accumulators = walk.inline_body(operation.body);
    }
    return accumulators;
  });
  return rebind(simplifier, statement, std::move(soac));
}

/// Copies one iteration of a SOAC, keeping the running totals of its prefixes.
class Iteration : public Walk {
 public:
  using Totals = std::unordered_map<const Statement*, Operands>;
  Iteration(Simplifier& simplifier, Operand index, Totals& totals)
      : Walk(simplifier), index_(index), totals_(totals) {}
  using Walk::rewrite;

  void rewrite(const Statement& statement) override {
    const auto* prefix = statement.as<ir::Prefix>();
    if (prefix == nullptr || prefix->index != index_) {
      Walk::rewrite(statement);
      return;
    }
    Operands& total =
        totals_.try_emplace(&statement, lookup(prefix->combiner.neutral)).first->second;
    total = inline_lambda(prefix->combiner.lambda, ir::joined(total, lookup(prefix->values)));
    for (std::size_t position = 0; position < total.size(); ++position) {
      total[position] = builder.copy(total[position]);
      substitute(statement.results[position], builder.copy(total[position]));
    }
  }

 private:
  Operand index_;
  Totals& totals_;
};

/// False for a filter or a concatenation, whose size is an extra result.
bool has_fixed_size(const ir::Output& output) {
  return output.result_count() == output.count;
}

bool is_worth_unrolling(const Statement& statement, const Soac& soac) {
  constexpr std::int64_t widest = 9;
  constexpr std::int64_t most_statements = 160;

  if (!soac.width->is_constant() || soac.width->constant.bits > 4096 ||
      soac.schedule != ir::Schedule::Undecided ||
      !std::ranges::all_of(soac.outputs, has_fixed_size)) {
    return false;
  }
  const std::int64_t width = soac.width->constant.integer();
  const auto is_large = [](Operand row) {
    return std::ranges::any_of(row->type.shape, [](Operand size) {
      return !size->is_constant() || size->constant.bits > widest;
    });
  };

  return width == 0 || statement.attributes.has(ir::Attributes::Unroll) || width == 1 ||
         (width <= widest && width * ir::size_of(soac.body) <= most_statements &&
          !ir::contains(soac.body, iterates) &&
          std::ranges::none_of(ir::outputs_of(statement), [&](const ir::BoundOutput& output) {
            return output->kind != OutputKind::Accumulate &&
                   std::ranges::any_of(output.values, is_large);
          }));
}

/// Emits a copy of the body for each index, and gives the SOAC's results. A collected array becomes
/// a literal. The width must be a constant, and every output must have a fixed size.
Operands unrolled(Simplifier& simplifier, const Statement& statement, const Soac& operation) {
  const std::vector<ir::BoundOutput> outputs = ir::outputs_of(statement);
  // For each output: its rows so far, its running total, or its accumulators.
  std::vector<Operands> gathered;
  for (const ir::BoundOutput& output : outputs) {
    gathered.push_back(output->kind == OutputKind::Reduce ? output->combiner.neutral
                                                          : output->initial);
  }
  Iteration::Totals totals;
  for (std::int64_t index = 0; index < operation.width->constant.integer(); ++index) {
    Iteration iteration(simplifier, operation.index, totals);
    iteration.substitute(operation.index, simplifier.i64(index));
    for (std::size_t position = 0; position < outputs.size(); ++position) {
      iteration.substitute(outputs[position]->parameters, gathered[position]);
    }
    iteration.inline_body(operation.body);
    for (std::size_t position = 0; position < outputs.size(); ++position) {
      const ir::BoundOutput& output = outputs[position];
      const Operands values = iteration.lookup(output.values);
      const Operands both = ir::joined(gathered[position], values);
      gathered[position] = output->kind == OutputKind::Collect ? both
                           : output->kind == OutputKind::Reduce
                               ? Walk(simplifier).inline_lambda(output->combiner.lambda, both)
                               : values;
    }
  }
  Operands results;
  for (std::size_t position = 0; position < outputs.size(); ++position) {
    const ir::BoundOutput& output = outputs[position];
    if (output->kind == OutputKind::Collect) {
      const ir::Type& type = output.results[0]->type;
      results.push_back(operation.width->is(0)
                            ? simplifier.blank(type)
                            : simplifier.emit(ir::ArrayLiteral{gathered[position]}, type));
      continue;
    }
    for (const Operand value : gathered[position]) {
      results.push_back(output->kind == OutputKind::Reduce ? simplifier.copy(value) : value);
    }
  }
  return results;
}

/// map f [x, y]  =>  [f x, f y]
/// Applies to a constant width, if the SOAC is small or has `#[unroll]`.
Replacement unroll_soac(Simplifier& simplifier, const Statement& statement, const Soac& operation) {
  return is_worth_unrolling(statement, operation)
             ? Replacement(unrolled(simplifier, statement, operation))
             : std::nullopt;
}

/// sequential soac i < 1: f i  =>  [f 0]
/// The SOAC runs inside one thread, so removing it cannot cost a kernel its parallelism.
Replacement one_iteration(Simplifier& simplifier, const Statement& statement,
                          const Soac& operation) {
  return operation.width->is(1) && operation.schedule == ir::Schedule::Sequential &&
                 std::ranges::all_of(operation.outputs, has_fixed_size)
             ? Replacement(unrolled(simplifier, statement, operation))
             : std::nullopt;
}

/// 0 reaches the threshold  =>  true
/// A nest with no work gains nothing from its other versions, so this lets them be removed.
Operand empty_threshold(Simplifier& simplifier, const Statement& /*statement*/,
                        const ir::Tuning& operation) {
  return operation.compared != nullptr && operation.compared->is(0)
             ? simplifier.context.boolean(true)
             : nullptr;
}

}  // namespace

std::vector<Rule> soac_rules() {
  return {rule<width_alias>("width-alias"),
          rule<split_outputs>("split-outputs"),
          rule<commute_rows>("commute-rows"),
          rule<split_prefix>("split-prefix"),
          rule<collect_without_copy>("collect-without-copy"),
          rule<drop_idle_accumulator>("drop-idle-accumulator"),
          rule<write_halves_together>("write-halves-together", RuleBook::Full),
          rule<identity_map>("identity-map"),
          rule<one_iteration>("one-iteration", RuleBook::Gpu),
          rule<empty_threshold>("empty-threshold", RuleBook::Gpu),
          rule<unroll_soac>("unroll-soac", RuleBook::Full)};
}

}  // namespace raido::optimise
