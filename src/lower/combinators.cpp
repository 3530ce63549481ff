// The intrinsics that take functions: the SOACs, accumulators and differentiation. Each array
// combinator becomes the IR's one `Soac`, whose body indexes its inputs:
//
//     map f xs                for each i: f xs[i]                    collected
//     reduce op ne xs         for each i: xs[i]                      reduced with `op`
//     scan op ne xs           for each i: the `Prefix` of xs[i]      collected
//     filter p xs             for each i: (p xs[i], xs[i])           filtered
//     scatter ys is vs        for each i: write vs[i] at is[i]       accumulated into `ys`

#include "lower/combinators.h"

#include "lower/intrinsics.h"

namespace raido::lower {
namespace {

using ir::Op;
using ir::OperandSpan;
using ir::OutputKind;

constexpr std::string_view irregular = "The rows of an array differ";

/// New variables with the model's types, less their outer `dropped_levels` dimensions.
Value variables_like(Evaluator& evaluator, const Value& model, int dropped_levels = 0) {
  return model.map(
      [&](Operand leaf) { return evaluator.context.variable(leaf->type.row(dropped_levels)); });
}

/// A SOAC over the rows of an array, with a body but no outputs yet.
ir::Soac over_rows(const Invocation& call, const Value& array,
                   const std::function<Operands(const Value& row, Operand index)>& body) {
  ir::Soac soac{array.size(), call.builder.context.variable({Scalar::I64}, Name("i"))};
  soac.body = call.builder.body(
      [&] { return body(row_of(call.evaluator, array, soac.index), soac.index); });
  return soac;
}

/// Makes an IR lambda of a function value, by applying it to new parameters shaped like `models`.
/// Its result is checked to have the shapes of `result`.
ir::Lambda lambda_of(const Invocation& call, const Value& function,
                     const std::vector<Value>& models, const Value& result) {
  std::vector<Value> parameters;
  parameters.reserve(models.size());
  for (const Value& model : models) {
    parameters.push_back(variables_like(call.evaluator, model));
  }
  return {Value::record(parameters).leaves(), call.builder.body([&] {
            const Value given = call.evaluator.apply(function, parameters);
            return call.evaluator.coerce(given, result, "An operator's result has the wrong shape")
                .leaves();
          })};
}

ir::Combiner combiner_of(const Invocation& call, const Value& function, const Value& neutral,
                         const Value& element) {
  const Value fitted =
      call.evaluator.coerce(neutral, element, "The neutral element has the wrong shape");
  return {lambda_of(call, function, {element, element}, element), fitted.leaves()};
}

/// Finds, ahead of the SOAC, a size that its body computes. It runs just the statements that the
/// size depends on, for index 0. The size is 0 if the SOAC has no iterations.
Operand size_from_first_iteration(ir::Builder& builder, const ir::Soac& soac, Operand size) {
  const ir::Lambda slice{{soac.index}, ir::backward_slice(soac.body, {size})};
  return builder.branch(
      builder.less(builder.i64(0), soac.width),
      [&] { return ir::apply(builder, slice, Operands{builder.i64(0)}); },
      [&] { return Operands{builder.i64(0)}; })[0];
}

/// Gives `count` of the body's results, from position `first`, shapes that are bound outside the
/// SOAC, since the arrays that they are rows of need a shape beforehand. A size that the body
/// computes is taken from `type`, the type of those arrays, or failing that from the first
/// iteration. Every iteration checks its row against it. The first `open` dimensions of each result
/// may vary, and are left alone. Returns the certificates that the sizes are not negative.
Operands fix_row_shapes(const Invocation& call, ir::Soac& soac, ScopedType type, std::size_t first,
                        std::size_t count, int open) {
  Evaluator& evaluator = call.evaluator;
  ir::Builder& builder = call.builder;
  Operands models;
  Operands certificates;
  std::vector<Operands> shapes;
  for (std::size_t position = 0; position < count; ++position) {
    Operands& shape = shapes.emplace_back(soac.body.results[first + position]->type.shape);
    for (int dimension = open; dimension < std::ssize(shape); ++dimension) {
      Operand& size = shape[dimension];
      if (!evaluator.is_bound_before(size, soac.index)) {
        models = models.empty() ? evaluator.types.model_of(type).leaves() : models;
        const Operand declared = models[position]->size(dimension + 1 - open);
        size = declared != nullptr ? declared : size_from_first_iteration(builder, soac, size);
      }
      certificates.push_back(
          evaluator.require(builder.at_most(builder.i64(0), size),
                            ir::Message() << "Range 0..1..<" << size << " is invalid."));
    }
  }
  soac.body = builder.body([&] {
    Operands results = builder.splice(soac.body);
    for (std::size_t position = 0; position < count; ++position) {
      results[first + position] =
          evaluator.coerce(results[first + position], shapes[position], irregular);
    }
    return results;
  });
  return certificates;
}

Value map(const Invocation& call) {
  Value tree;
  ir::Soac soac = over_rows(call, call[1], [&](const Value& row, Operand) {
    return (tree = call.evaluator.apply(call[0], {row})).leaves();
  });
  soac.outputs.resize(soac.body.results.size());
  const ir::Under under(call.builder,
                        fix_row_shapes(call, soac, call.result_type(), 0, soac.outputs.size(), 0));
  return tree.with_leaves(call.builder.soac(std::move(soac)));
}

Value reduce(const Invocation& call) {
  const Value element = variables_like(call.evaluator, call[2], 1);
  ir::Combiner combiner = combiner_of(call, call[0], call[1], element);
  combiner.commutative = call.name() == "reduce_comm";
  ir::Soac soac = over_rows(call, call[2], [](const Value& row, Operand) { return row.leaves(); });
  soac.outputs = {
      {OutputKind::Reduce, static_cast<int>(soac.body.results.size()), std::move(combiner)}};
  return element.with_leaves(call.builder.soac(std::move(soac)));
}

Value scan(const Invocation& call) {
  const Value element = variables_like(call.evaluator, call[2], 1);
  const ir::Combiner combiner = combiner_of(call, call[0], call[1], element);
  ir::Soac soac = over_rows(call, call[2], [&](const Value& row, Operand index) {
    return call.builder.bind(ir::Prefix{index, row.leaves(), combiner}, element.leaves());
  });
  soac.outputs.resize(soac.body.results.size());
  return element.with_leaves(call.builder.soac(std::move(soac)));
}

/// `filter`, `partition` and `partition2`. A row goes to the first predicate that accepts it.
Value partition(const Invocation& call) {
  ir::Builder& builder = call.builder;
  const std::size_t predicates = call.closure.arguments.size() - 1;
  const std::size_t parts = call.name() == "filter" ? 1 : predicates + 1;
  ir::Soac soac = over_rows(call, call.last(), [&](const Value& row, Operand) {
    Operands results;
    Operand unclaimed = builder.context.boolean(true);
    for (std::size_t part = 0; part < parts; ++part) {
      const auto test = [&] { return call.evaluator.apply(call[part], {row}); };
      const auto taken = [&] { return Value(builder.context.boolean(false)); };
      const Operand keep = part == predicates ? unclaimed
                           : part == 0        ? test().leaf
                                              : call.evaluator.branch(unclaimed, test, taken).leaf;
      unclaimed = builder.both(unclaimed, builder.op(Op::Not, {keep}));
      results.push_back(keep);
      ir::append(results, row.leaves());
    }
    return results;
  });
  const std::size_t count = call.last().leaves().size();
  soac.outputs.resize(parts, {OutputKind::Filter, static_cast<int>(count)});
  const Operands results = builder.soac(std::move(soac));
  // Each output gives its size and then its arrays.
  std::vector<Value> arrays;
  for (std::size_t part = 0; part < parts; ++part) {
    arrays.push_back(call.last().with_leaves(OperandSpan(results).subspan(part * (count + 1) + 1)));
  }
  return parts == 1 ? arrays[0] : Value::record(std::move(arrays));
}

/// For segments of these `sizes`, gives the offset of each, and for each of the `total` elements a
/// flag that says whether it starts a segment.
std::pair<Operand, Operand> describe_segments(ir::Builder& builder, Operand sizes, Operand total) {
  const Operand offsets = builder.map(sizes->size(), [&](Operand index) {
    const Operand size = builder.index(sizes, {index});
    const ir::Combiner sum{builder.binary_lambda(Op::Add, Scalar::I64), {builder.i64(0)}, true};
    return Operands{builder.minus(builder.emit(ir::Prefix{index, {size}, sum}, size->type), size)};
  })[0];
  const Operand blank = builder.zeros({Scalar::Bool, {total}});
  const Operand flags = builder.context.variable_like(blank);
  ir::Soac soac{sizes->size(), builder.context.variable({Scalar::I64})};
  soac.outputs = {{OutputKind::Accumulate, 1, {}, {flags}, {blank}, 1}};
  soac.body = builder.body([&] {
    const Operand has_rows = builder.less(builder.i64(0), builder.index(sizes, {soac.index}));
    // An empty segment writes to index -1, which an accumulator ignores.
    const Operand start =
        builder.select(has_rows, builder.index(offsets, {soac.index}), builder.i64(-1));
    return Operands{builder.emit(ir::Accumulate{{flags}, {start}, {builder.context.boolean(true)}},
                                 flags->type)};
  });
  return {offsets, builder.soac(std::move(soac))[0]};
}

/// The function gives an array of any length and a second value. The result is the segments' sizes,
/// flags and offsets, the concatenated arrays, and an array of the second values.
Value flatmap(const Invocation& call) {
  Value tree;
  ir::Soac soac = over_rows(call, call[1], [&](const Value& row, Operand) {
    tree = call.evaluator.apply(call[0], {row});
    return ir::joined(tree.leaves(), Operands{tree.parts[0].size()});
  });
  const std::size_t ragged = tree.parts[0].leaves().size();
  const std::size_t uniform = tree.parts[1].leaves().size();
  const auto& fields = call.result_type().node->as<check::RecordType>().fields;
  Frame* frame = call.result_type().frame;
  const Operands checks = fix_row_shapes(call, soac, {fields[3].type, frame}, 0, ragged, 1);
  const ir::Under under(
      call.builder,
      ir::joined(checks, fix_row_shapes(call, soac, {fields[4].type, frame}, ragged, uniform, 0)));
  soac.outputs = {{OutputKind::Concatenate, static_cast<int>(ragged)}};
  soac.outputs.resize(uniform + 2);
  const Operands results = call.builder.soac(std::move(soac));
  const Value arrays = tree.with_leaves(OperandSpan(results).subspan(1));
  const auto [offsets, flags] = describe_segments(call.builder, results.back(), results.front());
  return Value::record({results.back(), flags, offsets, arrays.parts[0], arrays.parts[1]});
}

/// Writes `value` at `index`, or combines it with what is there if the accumulator has an operator.
Value write(const Invocation& call, const Value& accumulator, const Value& index,
            const Value& value) {
  const Value& arrays = accumulator.parts[0];
  ir::Accumulate write{arrays.leaves(), index.leaves()};
  const Value element =
      variables_like(call.evaluator, arrays, static_cast<int>(write.indices.size()));
  write.values = call.evaluator.coerce(value, element, irregular).leaves();
  if (accumulator.closure != nullptr) {
    write.combine = lambda_of(call, accumulator.closure, {element, element}, element);
  }
  return accumulator.with_leaves(
      call.builder.bind(std::move(write), variables_like(call.evaluator, arrays).leaves()));
}

/// Makes an accumulator of the call's first argument, and threads it through `step` for each of
/// `rows`. `depth` is the number of indices in a write. If the intrinsic is a histogram, its second
/// and third arguments are the operator and its neutral element.
Value accumulate(const Invocation& call, int depth, const Value& rows,
                 const std::function<Value(const Value& accumulator, const Value& row)>& step) {
  const Value& destination = call[0];
  Value accumulator(Value::Kind::Accumulator, nullptr,
                    {variables_like(call.evaluator, destination)});
  ir::Output output{OutputKind::Accumulate, 0,    {}, accumulator.leaves(),
                    destination.leaves(),   depth};
  output.count = static_cast<int>(output.initial.size());
  if (call.name().starts_with("hist")) {
    accumulator.closure = call[1].closure;
    output.combiner =
        combiner_of(call, call[1], call[2], variables_like(call.evaluator, destination, depth));
    output.combiner.commutative = true;
  }
  ir::Soac soac = over_rows(call, rows, [&](const Value& row, Operand) {
    return call.evaluator.coerce(step(accumulator, row), accumulator, irregular).leaves();
  });
  soac.outputs = {std::move(output)};
  return destination.with_leaves(call.builder.soac(std::move(soac)));
}

/// `scatter` and `hist`, in any number of dimensions.
Value write_all(const Invocation& call) {
  const Value& indices = call[call.closure.arguments.size() - 2];
  const Value values = call.last().map([&](Operand leaf) {
    return call.evaluator.coerce(leaf, {indices.size()}, "The arrays differ in length");
  });
  return accumulate(call, static_cast<int>(indices.leaves().size()),
                    Value::record({indices, values}),
                    [&](const Value& accumulator, const Value& row) {
                      return write(call, accumulator, row.parts[0], row.parts[1]);
                    });
}

/// `scatter_stream` and `hist_stream`.
Value stream(const Invocation& call) {
  return accumulate(call, 1, call.last(), [&](const Value& accumulator, const Value& row) {
    return call.evaluator.apply(call[call.closure.arguments.size() - 2], {accumulator, row});
  });
}

Value acc_write(const Invocation& call) {
  return write(call, call[0], call[1], call[2]);
}

/// `jvp2` and `vjp2`. This only records the function in the IR, for src/autodiff to differentiate.
Value differentiate(const Invocation& call) {
  Evaluator& evaluator = call.evaluator;
  const bool forward = call.name() == "jvp2";
  const Value& argument = call[1];
  const Value result = forward ? evaluator.types.model_of(call.result_type()).parts[0] : call[2];
  ir::Differentiate operation{forward ? ir::Derivative::Forward : ir::Derivative::Reverse,
                              lambda_of(call, call[0], {argument}, result), argument.leaves()};
  operation.seeds = (forward ? evaluator.coerce(call[2], argument, irregular) : call[2]).leaves();
  const Value both =
      variables_like(evaluator, Value::record({result, forward ? result : argument}));
  return both.with_leaves(call.builder.bind(std::move(operation), both.leaves()));
}

Value with_vjp(const Invocation& call) {
  const Value& argument = call[2];
  const Value result =
      variables_like(call.evaluator, call.evaluator.types.model_of(call.result_type()));
  ir::Differentiate operation{ir::Derivative::Custom,
                              lambda_of(call, call[0], {argument}, result),
                              argument.leaves(),
                              {},
                              lambda_of(call, call[1], {result, result}, argument)};
  return result.with_leaves(call.builder.bind(std::move(operation), result.leaves()));
}

}  // namespace

Value row_of(Evaluator& evaluator, const Value& array, Operand index) {
  return array.map([&](Operand leaf) { return evaluator.builder().index(leaf, {index}); });
}

Intrinsic find_combinator(std::string_view name) {
  static const std::map<std::string_view, Intrinsic> table = {{"map", map},
                                                              {"reduce", reduce},
                                                              {"reduce_comm", reduce},
                                                              {"scan", scan},
                                                              {"filter", partition},
                                                              {"partition", partition},
                                                              {"partition2", partition},
                                                              {"flatmap", flatmap},
                                                              {"scatter", write_all},
                                                              {"scatter_2d", write_all},
                                                              {"scatter_3d", write_all},
                                                              {"hist_1d", write_all},
                                                              {"hist_2d", write_all},
                                                              {"hist_3d", write_all},
                                                              {"scatter_stream", stream},
                                                              {"hist_stream", stream},
                                                              {"acc_write", acc_write},
                                                              {"jvp2", differentiate},
                                                              {"vjp2", differentiate},
                                                              {"with_vjp", with_vjp}};
  const auto found = table.find(name);
  return found != table.end() ? found->second : nullptr;
}

}  // namespace raido::lower
