#include "derive/derive.h"

#include <algorithm>

#include "derive/shapes.h"
#include "ir/ownership.h"
#include "ir/soacs.h"
#include "support/error.h"

namespace raido::derive {
namespace {

/// The types of what an operator takes, apart from its sizes, and of what it gives.
struct Signature {
  Types arguments;
  Types results;
};

template <class T>
std::vector<T> chosen(const std::vector<T>& all, const std::vector<bool>& flags) {
  if (flags.size() != all.size()) {
    throw InternalError("a step does not fit its operator");
  }
  std::vector<T> some;
  for (std::size_t position = 0; position < all.size(); ++position) {
    if (flags[position]) {
      some.push_back(all[position]);
    }
  }
  return some;
}

/// `all`, with the replacements in turn where the flags are set.
Operands replaced(Operands all, const std::vector<bool>& flags, ir::OperandSpan replacements) {
  for (std::size_t position = 0, next = 0; position < all.size(); ++position) {
    all[position] = flags[position] ? replacements[next++] : all[position];
  }
  return all;
}

Scalar narrowed(Scalar type) {
  return type == Scalar::I64 ? Scalar::I32 : type == Scalar::U64 ? Scalar::U32 : type;
}

Operand map_elements(ir::Builder& builder, Operand value,
                     const std::function<Operand(Operand)>& function) {
  if (!value->is_array()) {
    return function(value);
  }
  return builder.map(value->size(), [&](Operand index) {
    return Operands{map_elements(builder, builder.index(value, {index}), function)};
  })[0];
}

/// Builds the one entry point of a new program, whose parameters and results are all leaves.
class EntryBuilder {
 public:
  EntryBuilder(ir::Context& context, const ir::EntryPoint& original)
      : builder(context),
        function_{.name = Name("operator"), .location = original.location},
        entry_{.name = original.name, .function = function_.name, .location = original.location} {
    builder.provenance.location = original.location;
    entry_.result.type = {ir::ExternalType::Kind::Abstract, "results"};
    builder.open_body();
  }

  ir::Builder builder;
  Operands certificates;

  /// Adds a parameter. A size that is bound nowhere yet becomes a parameter too, and any other is
  /// compared with the argument's.
  Operand take(const ir::Type& type) {
    ir::Type own = type;
    for (Operand& size : own.shape) {
      if (unbound_.erase(size) == 0) {
        const Operand wanted = std::exchange(size, builder.context.variable({Scalar::I64}));
        certificates.push_back(check(
            builder, builder.equal(size, wanted),
            ir::Message() << "An argument has a size of " << size << ", not " << wanted << "."));
      }
      function_.parameters.push_back(size);
    }
    entry_.parameters.push_back(
        {.type = {.rank = type.rank(), .leaves = {{type.element, type.rank()}}}});
    return function_.parameters.emplace_back(builder.context.variable(std::move(own)));
  }

  /// A size that the first parameter to mention it will bind.
  Operand new_size() {
    return *unbound_.insert(builder.context.variable({Scalar::I64}, Name("n"))).first;
  }

  /// A copy of the old program with this entry point in place of its own.
  ir::Program finish(ir::Program program, const Operands& results) {
    for (const Operand leaf : results) {
      entry_.result.type.leaves.push_back({leaf->element(), leaf->rank()});
    }
    function_.body =
        builder.close_body(ir::declare_entry_results(builder.context, results, function_));
    const Name old = program.entry_points.front().function;
    std::erase_if(program.functions, [&](const ir::Function& each) { return each.name == old; });
    program.functions.push_back(std::move(function_));
    program.entry_points = {std::move(entry_)};
    ir::export_globals(program);
    program = ir::Rewriter(builder).rewrite(program);
    ir::infer_signatures(program);
    return program;
  }

 private:
  ir::Function function_;
  ir::EntryPoint entry_;
  ir::OperandSet unbound_;
};

class Deriver {
 public:
  Deriver(const ir::Program& program, optimise::Workspace& workspace,
          const std::vector<Step>& steps, bool are_narrow)
      : program_(program),
        steps_(steps),
        are_narrow_(are_narrow),
        shapes_(program, workspace),
        entry_(workspace.context, program.entry_points.front()),
        builder_(entry_.builder) {}

  ir::Program derive() {
    for (const Operand size : shapes_.interface.sizes) {
      sizes_.push_back(widen(take(size->type), size->element()));
    }
    signatures_ = {first_signature()};
    for (const Step& step : steps_) {
      signatures_.push_back(signature_after(step, signatures_.back()));
    }
    const Types& types = signatures_.back().arguments;
    Operands arguments;
    std::ranges::transform(types, std::back_inserter(arguments),
                           [&](const ir::Type& type) { return take(type); });
    const ir::Under checked(builder_, entry_.certificates);
    for (std::size_t position = 0; position < types.size(); ++position) {
      const Operand wide = widen(arguments[position], types[position].element);
      arguments[position] = builder_.alias(wide, types[position]);
    }
    Operands results = apply(steps_.size(), arguments);
    for (Operand& result : results) {
      result = narrow(result);
    }
    return entry_.finish(program_, results);
  }

 private:
  Signature first_signature() {
    Signature first;
    for (const Operand argument : shapes_.interface.arguments) {
      std::ranges::generate(first.arguments.emplace_back(argument->type).shape,
                            [&] { return entry_.new_size(); });
    }
    first.results = shapes_.emit(builder_, sizes_, first.arguments, entry_.certificates);
    return first;
  }

  Signature signature_after(const Step& step, Signature signature) {
    auto& [arguments, results] = signature;
    if (step.kind == Step::Kind::Batched) {
      const Operand count = entry_.new_size();
      for (std::size_t position = 0; position < arguments.size(); ++position) {
        if (step.arguments.at(position)) {
          arguments[position] = arguments[position].array_of(count);
        }
      }
      for (ir::Type& result : results) {
        result = result.array_of(count);
      }
      return signature;
    }
    Types seeds = chosen(arguments, step.arguments);
    results = chosen(results, step.results);
    if (step.kind == Step::Kind::Reverse) {
      std::swap(seeds, results);
    }
    arguments.insert(arguments.end(), seeds.begin(), seeds.end());
    return signature;
  }

  /// Emits the operator that has the first `count` steps.
  Operands apply(std::size_t count, const Operands& arguments) {
    if (count == 0) {
      return apply_entry_point(arguments);
    }
    const Step& step = steps_[count - 1];
    if (step.kind != Step::Kind::Batched) {
      return differentiate(count - 1, arguments);
    }
    const Operands batches = chosen(arguments, step.arguments);
    return builder_.map(batches.at(0)->size(), [&](Operand index) {
      const Operands rows = ir::rows_of(builder_, batches, index);
      return apply(count - 1, replaced(arguments, step.arguments, rows));
    });
  }

  /// Emits the derivative that the step at this position asks for.
  Operands differentiate(std::size_t position, const Operands& arguments_and_seeds) {
    const Step& step = steps_[position];
    const auto first_seed = arguments_and_seeds.begin() + std::ssize(step.arguments);
    const Operands arguments(arguments_and_seeds.begin(), first_seed);
    ir::Differentiate operation{.mode = step.kind == Step::Kind::Forward ? ir::Derivative::Forward
                                                                         : ir::Derivative::Reverse,
                                .arguments = chosen(arguments, step.arguments),
                                .seeds = {first_seed, arguments_and_seeds.end()}};
    ir::Lambda& function = operation.function;
    function.parameters = variables(chosen(signatures_[position].arguments, step.arguments));
    function.body = builder_.body([&] {
      return chosen(apply(position, replaced(arguments, step.arguments, function.parameters)),
                    step.results);
    });
    const Operands values = variables(chosen(signatures_[position].results, step.results));
    Operands derivatives = variables(signatures_[position + 1].results);
    builder_.bind(std::move(operation), ir::joined(values, derivatives));
    return derivatives;
  }

  Operands apply_entry_point(const Operands& arguments) {
    const Interface& interface = shapes_.interface;
    const ir::Function& function = shapes_.function;
    ir::Rewriter rewriter(builder_);
    for (const Operand parameter : function.parameters) {
      rewriter.substitute(parameter, builder_.context.unit());
    }
    rewriter.substitute(interface.sizes, sizes_);
    for (std::size_t position = 0; position < arguments.size(); ++position) {
      const Operand parameter = interface.arguments[position];
      const Operand argument = arguments[position];
      // A framework's arrays never change, so one that the function consumes is copied.
      const bool is_consumed = function.consumes[ir::position_of(parameter, function.parameters)];
      rewriter.substitute(parameter->type.shape, argument->type.shape);
      rewriter.substitute(parameter, is_consumed ? builder_.copy(argument) : argument);
    }
    Operands results = rewriter.inline_body({function.body.statements, interface.results});
    for (std::size_t position = 0; position < results.size(); ++position) {
      results[position] = builder_.alias(results[position], signatures_[0].results[position]);
    }
    return results;
  }

  Operands variables(const Types& types) {
    Operands made;
    for (const ir::Type& type : types) {
      made.push_back(builder_.context.variable(type));
    }
    return made;
  }

  Operand take(ir::Type type) {
    type.element = are_narrow_ ? narrowed(type.element) : type.element;
    return entry_.take(type);
  }

  Operand widen(Operand value, Scalar type) {
    const auto convert = [&](Operand element) { return builder_.convert(element, type); };
    return value->element() == type ? value : map_elements(builder_, value, convert);
  }

  Operand narrow(Operand value) {
    const Scalar type = narrowed(value->element());
    if (!are_narrow_ || type == value->element()) {
      return value;
    }
    return map_elements(builder_, value, [&](Operand wide) {
      const Operand cut = builder_.convert(wide, type);
      const Operand fits = builder_.equal(builder_.convert(cut, wide->element()), wide);
      const Operands certificate = {check(
          builder_, fits, ir::Message() << "The result " << wide << " does not fit in 32 bits.")};
      const ir::Under checked(builder_, certificate);
      return builder_.alias(cut, {type});
    });
  }

  const ir::Program& program_;
  const std::vector<Step>& steps_;
  bool are_narrow_;
  Shapes shapes_;
  EntryBuilder entry_;
  ir::Builder& builder_;
  Operands sizes_;
  std::vector<Signature> signatures_;  ///< Before any step, and then after each.
};

/// Shows the sizes that calls would hide, and gives equal ones one variable.
ir::Program with_plain_sizes(const ir::Program& program, optimise::Workspace& workspace) {
  return optimise::simplify(optimise::inline_calls(program, workspace), workspace,
                            optimise::RuleBook::Early);
}

}  // namespace

ir::Program make_operator(const ir::Program& program, optimise::Workspace& workspace,
                          const std::vector<Step>& steps, bool are_narrow) {
  const ir::Program plain = with_plain_sizes(program, workspace);
  return Deriver(plain, workspace, steps, are_narrow).derive();
}

ShapeRule make_shape_rule(const ir::Program& program, optimise::Workspace& workspace) {
  const ir::Program plain = with_plain_sizes(program, workspace);
  const Shapes shapes(plain, workspace);
  EntryBuilder entry(workspace.context, plain.entry_points.front());
  ir::Builder& builder = entry.builder;
  Operands inputs;
  const auto take_input = [&] { return inputs.emplace_back(entry.take({Scalar::I64})); };
  Operands sizes;
  for (const Operand size : shapes.interface.sizes) {
    sizes.push_back(builder.convert(take_input(), size->element()));
  }
  Types arguments;
  for (const Operand argument : shapes.interface.arguments) {
    std::ranges::generate(arguments.emplace_back(argument->type).shape, take_input);
  }
  ShapeRule rule;
  for (const Operand parameter : shapes.function.parameters) {
    const bool is_size = ir::position_of(parameter, shapes.interface.sizes) >= 0;
    if (is_size || ir::position_of(parameter, shapes.interface.arguments) >= 0) {
      rule.is_size.push_back(is_size);
    }
  }
  const Types types = shapes.emit(builder, sizes, arguments, entry.certificates);
  const ir::Under checked(builder, entry.certificates);
  // The first result keeps the checks, even if there are no dimensions.
  Operands results = {builder.alias(builder.i64(0), {Scalar::I64})};
  for (const ir::Type& type : types) {
    for (const Operand size : type.shape) {
      results.push_back(size);
      rule.equal_inputs.push_back(ir::position_of(size, inputs));
      rule.constants.push_back(size->is_constant() ? size->constant.integer() : -1);
    }
  }
  rule.program = with_plain_sizes(entry.finish(plain, results), workspace);
  return rule;
}

}  // namespace raido::derive
