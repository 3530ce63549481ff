// Lowers functions, calls, entry points and globals. An array crosses a call dense, in a carrier's
// variables. The caller lends the references of the arguments, and receives those of the results.

#include <fmt/format.h>

#include <algorithm>

#include "loops/explicit/explicit.h"
#include "loops/lower/cpu/processor.h"
#include "loops/lower/gpu/host.h"
#include "loops/lower/lower.h"
#include "loops/lower/memory.h"
#include "loops/lower/operations.h"
#include "loops/lower/placement.h"
#include "loops/traverse.h"

namespace raido::loops {
namespace {

/// The variables in which a value crosses a call. A `unit` has none.
Carrier carrier_for(Lowering& lowering, Operand model, bool is_mutable) {
  const std::string_view name = model->hint.text();
  if (model->is_array()) {
    return lowering.site->new_carrier(model->element(), lowering.shape_of(model), name, is_mutable);
  }
  if (model->element() == Scalar::Unit) {
    return {};
  }
  const Expression variable = new_variable(Type::number(model->element()), name, is_mutable);
  return {Value::of(variable), {variable}};
}

/// Binds each variable to a new carrier, and gives the variables of all.
Expressions bind_carriers(Lowering& lowering, OperandSpan models, bool is_mutable) {
  Expressions variables;
  for (const Operand model : models) {
    const Carrier carrier = carrier_for(lowering, model, is_mutable);
    lowering.bind(model, carrier.view);
    variables.insert(variables.end(), carrier.variables.begin(), carrier.variables.end());
  }
  return variables;
}

Expressions carried_parts(Lowering& lowering, const Values& values, bool is_kept) {
  Expressions parts;
  for (const Value& value : values) {
    if (value.is_array()) {
      std::ranges::copy(lowering.site->carried_parts(carriable(lowering, value), is_kept),
                        std::back_inserter(parts));
    } else if (value.scalar) {
      parts.push_back(value.scalar);
    }
  }
  return parts;
}

/// Functions that are called before their definition ends. Every cycle of calls has one.
std::set<Name> recursive_functions(const ir::Program& program) {
  std::set<Name> finished;
  std::set<Name> recursive;
  for (const ir::Function& function : program.functions) {
    ir::for_each_statement(function.body, [&](const ir::Statement& statement) {
      if (const auto* call = statement.as<ir::Call>(); call && !finished.contains(call->function)) {
        recursive.insert(call->function);
      }
    });
    finished.insert(function.name);
  }
  return recursive;
}

std::vector<Name> tuning_names_of(const ir::Program& program, const target::Target& target) {
  std::vector<Name> names;
  if (target.gpu) {
    names.emplace_back("default_threshold");
  }
  ir::for_each_statement(program, [&](const ir::Statement& statement) {
    const auto* tuning = statement.as<ir::Tuning>();
    if (tuning != nullptr && tuning->source == ir::Tuning::Source::Parameter &&
        std::ranges::count(names, tuning->name) == 0) {
      names.push_back(tuning->name);
    }
  });
  return names;
}

class FunctionLowering {
 public:
  FunctionLowering(Lowering& lowering, Function::Role role, Expression name, Span location)
      : lowering_(lowering),
        builder_(lowering.builder),
        made_{.role = role, .name = name, .location = location} {
    builder_.location = location;
    lowering.host->begin_function();
  }

  Function lower_constants(const ir::Body& constants) {
    const ir::OperandSet globals(constants.results.begin(), constants.results.end());
    // The constants may call functions, so each statement exports its own at once.
    const auto after = [&](const ir::Statement& statement) {
      for (const Operand result : statement.results) {
        if (globals.contains(result)) {
          export_global(lowering_.value(result));
        }
      }
    };
    const auto keep_for_good = [&](const Values& results) {
      for (const Value& result : results) {
        if (result.block) {
          builder_.let("kept", lowering_.site->carried_parts(result, true)[0]);
        }
      }
    };
    made_.body = builder_.body([&] {
      lowering_.lower_body(constants, {.results_escape = true, .after = after}, keep_for_good);
    });
    return std::move(made_);
  }

  Function lower_function(const ir::Function& function, bool is_recursive) {
    made_.parameters = bind_carriers(lowering_, function.parameters, false);
    made_.results = bind_carriers(lowering_, function.results, true);
    made_.body = builder_.body([&] {
      if (is_recursive) {
        const std::string place =
            function.location.file != nullptr ? function.location.describe() : function.name.str();
        builder_.run(
            intrinsics::check_stack,
            {text(fmt::format(
                "Recursion is too deep: the stack is full.\n\nBacktrace:\n-> #0  {}\n", place))});
      }
      lower_body(function, [&](const Values& results) {
        const Expressions parts = carried_parts(lowering_, results, true);
        for (std::size_t position = 0; position < parts.size(); ++position) {
          builder_.assign(made_.results[position], parts[position]);
        }
      });
    });
    return std::move(made_);
  }

  /// Nothing calls an entry point's function, so it takes and gives the API's leaves itself.
  Function lower_entry_point(const ir::EntryPoint& entry, const ir::Function& function) {
    const Expression out = new_variable({Sort::Leaf}, "out");
    const Expression in = new_variable({Sort::Arguments}, "in");
    made_.parameters = {out, in};
    made_.body = builder_.body([&] {
      OperandSpan rest = function.parameters;
      for (std::size_t position = 0; position < entry.parameters.size(); ++position) {
        int number = 0;
        for (const ir::ExternalType::Leaf leaf : entry.parameters[position].type.leaves) {
          take_leaf(call(intrinsics::argument_leaf, {in, position, number++}),
                    rest.first(leaf.rank + 1));
          rest = rest.subspan(leaf.rank + 1);
        }
      }
      if (const std::optional<target::BlockShape> block = lowering_.program.callers.block) {
        kernels::lower_launch(lowering_, function, *block);
        give_leaves(out, lowering_.values(function.body.results));
        return;
      }
      const OperandSpan leaves =
          OperandSpan(function.body.results).last(entry.result.type.leaves.size());
      lower_body(
          function,
          [&](const Values& results) {
            give_leaves(out, {results.end() - std::ssize(leaves), results.end()});
          },
          [&](const ir::Statement& next) { use_places(out, leaves, next); });
    });
    return std::move(made_);
  }

 private:
  void export_global(const Value& global) {
    Expressions parts = {global.scalar, global.buffer, global.offset};
    parts.insert(parts.end(), global.shape.begin(), global.shape.end());
    parts.insert(parts.end(), global.strides.begin(), global.strides.end());
    std::erase(parts, Expression());
    for (const Expression part : parts) {
      for (const Expression variable : free_variables(part)) {
        if (exported_.insert(variable).second) {
          lowering_.program.globals.push_back(variable);
          builder_.add(Export{variable});
        }
      }
    }
  }

  /// Once a function has checked that a size of its arguments is a constant, so are their strides.
  void adopt_checked_sizes(const ir::Function& function, Operand condition) {
    if (const auto* both = ir::defined_by(Op::And, condition)) {
      adopt_checked_sizes(function, both->operands[0]);
      adopt_checked_sizes(function, both->operands[1]);
    }
    const auto* equal = ir::defined_by(Op::Eq, condition);
    if (equal == nullptr || !equal->operands[1]->is_constant() ||
        equal->operands[1]->element() != Scalar::I64 ||
        ir::position_of(equal->operands[0], function.parameters) < 0) {
      return;
    }
    lowering_.bind(equal->operands[0], lowering_.value(equal->operands[1]));
    for (const Operand parameter : function.parameters) {
      if (ir::position_of(equal->operands[0], parameter->type.shape) >= 0) {
        lowering_.bind(parameter,
                       lowering_.value(parameter).reshaped(lowering_.shape_of(parameter)));
      }
    }
  }

  void lower_body(const ir::Function& function, const Lowering::Finish& finish,
                  const std::function<void(const ir::Statement&)>& before = {}) {
    const auto after = [&](const ir::Statement& statement) {
      if (const auto* check = statement.as<ir::Assert>()) {
        adopt_checked_sizes(function, check->condition);
      }
    };
    lowering_.lower_body(function.body, {.results_escape = true, .before = before, .after = after},
                         finish);
  }

  /// Lets a statement build the entry point's results in the places that the caller offers.
  void use_places(Expression out, OperandSpan results, const ir::Statement& next) {
    for (std::size_t number = 0; lowering_.program.callers.offer_places && number < results.size();
         ++number) {
      const Operand origin = lowering_.flow.origin(results[number]);
      if (origin->definition == &next && origin->is_array() &&
          origin->type == results[number]->type && builds_anywhere(next, origin) &&
          !lowering_.placements.contains(origin)) {
        const Expression leaf = call(intrinsics::result_leaf, {out, number});
        const Expressions shape = lowering_.shape_of(origin);
        expect_shape(leaf, shape);
        lowering_.placements[origin] =
            lowering_.host->argument(leaf, origin->element(), shape, origin->hint.text());
      }
    }
  }

  void expect_shape(Expression leaf, const Expressions& shape) {
    for (std::size_t dimension = 0; dimension < shape.size(); ++dimension) {
      builder_.run(intrinsics::expect_size, {leaf, dimension, shape[dimension]});
    }
  }

  static Expression scalar_in(Expression leaf, Scalar type) {
    return element(call(intrinsics::leaf_scalar, {leaf}, Type::buffer(type)), 0);
  }

  /// The parameters are the leaf's dimensions, and then the leaf.
  void take_leaf(Expression leaf, OperandSpan parameters) {
    const Operand last = parameters.back();
    Expressions shape;
    for (const Operand size : parameters.first(last->rank())) {
      shape.push_back(builder_.let(size->hint.text(),
                                   element(call(intrinsics::leaf_shape, {leaf}), shape.size())));
      lowering_.bind(size, Value::of(shape.back()));
    }
    if (last->is_array()) {
      lowering_.bind(last, lowering_.host->argument(leaf, last->element(), lowering_.shape_of(last),
                                                    last->hint.text()));
    } else if (last->element() != Scalar::Unit) {
      lowering_.bind(last,
                     Value::of(builder_.let(last->hint.text(), scalar_in(leaf, last->element()))));
    }
  }

  void give_leaves(Expression out, Values results) {
    for (Value& result : results) {
      result = result.is_array() ? carriable(lowering_, result) : result;
    }
    lowering_.host->finish_call();
    for (std::size_t number = 0; number < results.size(); ++number) {
      const Expression leaf = call(intrinsics::result_leaf, {out, number});
      const Value& result = results[number];
      if (lowering_.program.callers.offer_places) {
        expect_shape(leaf, result.shape);
      }
      for (std::size_t dimension = 0; dimension < result.shape.size(); ++dimension) {
        builder_.assign(element(call(intrinsics::leaf_shape, {leaf}), dimension),
                        result.shape[dimension]);
      }
      if (result.is_array()) {
        lowering_.host->give(leaf, result);
      } else if (result.scalar) {
        builder_.assign(scalar_in(leaf, result.element), result.scalar);
      }
    }
  }

  Lowering& lowering_;
  Builder& builder_;
  Function made_;
  ExpressionSet exported_;
};

void lower_functions(Lowering& lowering, const ir::Program& source) {
  Program& program = lowering.program;
  const std::set<Name> recursive = recursive_functions(source);
  program.is_recursive = !recursive.empty();
  std::set<Name> entries;
  for (const ir::EntryPoint& entry : source.entry_points) {
    entries.insert(entry.function);
  }
  for (const ir::Function& function : source.functions) {
    if (!entries.contains(function.name)) {
      lowering.functions[function.name] = new_symbol({Sort::Function}, function.name.text());
    }
  }
  program.functions.push_back(FunctionLowering(lowering, Function::Role::Initialiser,
                                               new_symbol({Sort::Function}, "initialise"), {})
                                  .lower_constants(source.constants));
  for (const ir::Function& function : source.functions) {
    if (!entries.contains(function.name)) {
      program.functions.push_back(FunctionLowering(lowering, Function::Role::Plain,
                                                   lowering.functions.at(function.name),
                                                   function.location)
                                      .lower_function(function, recursive.contains(function.name)));
    }
  }
  for (const ir::EntryPoint& entry : source.entry_points) {
    const Expression name = program.entry_points.emplace_back(
        new_symbol({Sort::Function}, "entry_" + entry.name.str()));
    program.functions.push_back(
        FunctionLowering(lowering, Function::Role::Entry, name, entry.location)
            .lower_entry_point(entry, lowering.flow.function(entry.function)));
  }
}

}  // namespace

void lower_operation(Lowering& lowering, const ir::Statement& statement,
                     const ir::Call& operation) {
  const Expressions arguments =
      carried_parts(lowering, lowering.values(operation.arguments), false);
  const Expressions results = bind_carriers(lowering, statement.results, true);
  for (const Expression variable : results) {
    lowering.builder.add(Bind{variable});
  }
  for (const Operand result : statement.results) {
    lowering.scope->own(lowering.value(result).block);
  }
  lowering.builder.add(Call{lowering.functions.at(operation.function), results, arguments});
}

Program lower(const ir::Program& program, ir::Context& context, const target::Target& target,
              Callers callers) {
  Program made{
      .target = &target, .callers = callers, .tuning_names = tuning_names_of(program, target)};
  Lowering lowering(program, context, made);
  std::unique_ptr<HostSite> host;
  if (target.gpu) {
    host = std::make_unique<gpu::Host>(lowering);
  } else {
    host = std::make_unique<cpu::Processor>(lowering);
  }
  lowering.site = lowering.host = host.get();
  lower_functions(lowering, program);
  return made;
}

}  // namespace raido::loops
