// Applies functions. Lambdas and the functions of the prelude and the standard library are expanded
// in place unless they are `#[noinline]`, as is any function that takes an accumulator or returns a
// function. Other calls go to an IR function, which is specialised to the structure of the
// arguments and to the closures among them:
//
//     def first 't (xs: []t) = xs[0]
//
//     first ints, first more_ints      share one IR function, which takes a size and an array
//     first pairs                      gets another, which takes a size and two arrays

#include <fmt/format.h>

#include <algorithm>

#include "lower/concrete_types.h"
#include "lower/evaluator.h"
#include "lower/intrinsics.h"
#include "lower/sites.h"
#include "support/stack.h"

namespace raido::lower {
namespace {

bool has_attribute(const check::Function& function, std::string_view name) {
  return std::any_of(function.attributes.begin(), function.attributes.end(),
                     [&](const check::Attribute& attribute) { return attribute.name == name; });
}

/// How many arguments the closure needs in all before it runs. A hole takes one.
std::size_t arity_of(const Closure& closure) {
  if (closure.function.node != nullptr) {
    return closure.function.node->parameters.size();
  }
  if (closure.intrinsic.empty()) {
    return 1;
  }
  std::size_t arrows = 0;
  for (const check::Type* type = closure.use.node->type; type->is<check::FunctionType>();
       ++arrows) {
    type = type->as<check::FunctionType>().result;
  }
  return arrows;
}

/// Makes a parameter for each operand of a call, and builds a `key` that describes the rest: the
/// structure of the values, their element types, their closures and which sizes are equal. Calls
/// with the same key can share one IR function.
class Abstraction {
 public:
  explicit Abstraction(ir::Context& context) : context_(context) {}

  std::string key;
  Operands parameters;
  Operands arguments;

  /// The parameter for a size. Equal sizes share one, so the function knows that they are equal.
  Operand size(Operand size) {
    if (size == nullptr) {
      key += "?";
      return nullptr;
    }
    const auto [known, is_new] = sizes_.try_emplace(size, parameters.size());
    key += fmt::format("[{}]", known->second);
    return is_new ? add(size, {Scalar::I64}) : parameters[known->second];
  }

  /// The value as the callee sees it. Of a model, only the sizes are passed.
  Value value(const Value& value, bool is_model) {
    describe(value);
    return value.map([&](Operand leaf) {
      ir::Type type = leaf->type;
      for (Operand& each : type.shape) {
        each = size(each);
      }
      key += name_of(type.element);
      if (is_model) {
        return context_.variable(std::move(type));
      }
      // An argument that is also a size, as in `f n (iota n)`, is that size.
      return type == ir::Type{Scalar::I64} && !leaf->is_constant() ? size(leaf) : add(leaf, type);
    });
  }

 private:
  void describe(const Value& value) {
    const Closure* closure = value.closure;
    key += fmt::format("({}", static_cast<int>(value.kind));
    if (closure != nullptr && closure->hole.node != nullptr) {
      key += fmt::format("{}{}", fmt::ptr(closure->hole.node), fmt::ptr(closure->hole.frame));
    } else if (closure != nullptr) {
      key += fmt::format("{}", fmt::ptr(closure));
    }
    for (const Value& part : value.parts) {
      describe(part);
    }
    key += ")";
  }

  Operand add(Operand argument, ir::Type type) {
    arguments.push_back(argument);
    return parameters.emplace_back(context_.variable(std::move(type)));
  }

  ir::Context& context_;
  ir::OperandMap<std::size_t> sizes_;
};

bool holds_abstract_value(const check::Type& type) {
  const auto* record = type.try_as<check::RecordType>();
  return record == nullptr ? type.is<check::NamedType>()
                           : std::any_of(record->fields.begin(), record->fields.end(),
                                         [](const check::Field& field) {
                                           return holds_abstract_value(*field.type);
                                         });
}

}  // namespace

Value Evaluator::use_definition(Scoped<check::Function> function, const check::Variable& use) {
  const Closure closure{.function = function, .use = {&use, frame}, .unsafe = unsafe_};
  if (!function.node->parameters.empty()) {
    return make_closure(closure);
  }
  const bool is_shared = function.node->scheme.parameters.empty() &&
                         function.node->symbol->kind == check::SymbolKind::Global;
  if (!is_shared) {
    return expand(closure);
  }
  // The language lets a constant of an abstract type be consumed, so each use gets a copy, which
  // the optimiser removes where that does not happen.
  const Value& value = constant(function).value;
  return holds_abstract_value(*use.type)
             ? value.map([&](Operand leaf) { return builder().copy(leaf); })
             : value;
}

const Evaluator::Constant& Evaluator::constant(Scoped<check::Function> function) {
  const std::pair key(function.node, function.frame);
  if (const auto known = constants_.find(key); known != constants_.end()) {
    return known->second;
  }
  ir::Builder own(context);
  const Temporarily elsewhere(builder_, &own);
  const Temporarily safety(unsafe_, false);
  const Temporarily no_callers(call_sites_, {});
  const AtSite nowhere(options_.sites);
  Constant result{{}, new_frame(function.frame)};
  const ir::Body body = own.body([&] {
    result.value = evaluate_body({.function = function}, result.frame);
    return Operands();
  });
  types.match({function.node->result, result.frame}, result.value, function.node->existentials,
              *result.frame);
  for (const ir::Statement* statement : body.statements) {
    program.constants.statements.push_back(statement);
    globals_.insert(statement->results.begin(), statement->results.end());
  }
  return constants_[key] = std::move(result);
}

void Evaluator::copy_consumed(Closure& closure, std::size_t count) {
  for (std::size_t position = 0; closure.function.node != nullptr && position < count; ++position) {
    Value& argument = closure.arguments[position];
    if (check::is_consuming(*closure.function.node->parameters[position]) &&
        !argument.contains(Value::Kind::Accumulator)) {
      argument = argument.map([&](Operand leaf) { return builder().copy(leaf); });
    }
  }
}

Value Evaluator::apply(const Value& function, std::vector<Value> arguments, bool is_only_call) {
  Closure closure = *function.closure;
  const std::size_t arity = arity_of(closure);
  auto next = arguments.begin();
  while (next != arguments.end() && closure.arguments.size() < arity) {
    closure.arguments.push_back(std::move(*next++));
  }
  if (closure.arguments.size() < arity) {
    return make_closure(std::move(closure));
  }
  const ir::Under under(builder(), closure.certificates);
  copy_consumed(closure, is_only_call ? 0 : function.closure->arguments.size());
  Value result = invoke(closure);
  result = closure.certificates.empty() ? result : certify(result, closure.certificates);
  return next == arguments.end() ? result : apply(result, {next, arguments.end()}, true);
}

Value Evaluator::invoke(const Closure& closure) {
  const Temporarily safety(unsafe_, unsafe_ || closure.unsafe);
  if (closure.function.node == nullptr) {
    return closure.intrinsic.empty()
               ? fill_hole(
                     {closure.hole.node->as<check::FunctionType>().result, closure.hole.frame})
               : apply_intrinsic(*this, closure);
  }
  const check::Function& function = *closure.function.node;
  Frame* callee = bind_scheme(closure);
  if (function.symbol == nullptr ||
      (is_built_in(function.span) &&
       (options_.expands_library || !has_attribute(function, "noinline")))) {
    return evaluate_body(closure, callee);
  }
  const auto has_accumulator = [](const Value& each) {
    return each.contains(Value::Kind::Accumulator);
  };
  if (std::none_of(closure.arguments.begin(), closure.arguments.end(), has_accumulator) &&
      !types.structure_of({function.result, callee}).contains(Value::Kind::Function)) {
    return call(closure, *callee);
  }
  if (stack_is_nearly_full() || call_sites_.size() > 10'000) {
    throw CompileError({"unbounded-expansion", function.span,
                        "a recursive function cannot take an accumulator or return a function"});
  }
  call_sites_.push_back(builder().provenance.location);
  Value result = evaluate_body(closure, callee);
  call_sites_.pop_back();
  return result;
}

Value Evaluator::expand(const Closure& closure) {
  return evaluate_body(closure, bind_scheme(closure));
}

Frame* Evaluator::bind_scheme(const Closure& closure) {
  const check::Function& function = *closure.function.node;
  Frame* callee = new_frame(closure.function.frame);
  for (std::size_t position = 0; position < function.parameters.size(); ++position) {
    types.match({function.parameters[position]->type, callee}, closure.arguments[position],
                function.scheme.parameters, *callee);
  }
  types.instantiate(function.scheme, closure.use, *callee);
  if (options_.sites != nullptr) {
    callee->type_arguments = new_frame(closure.function.frame);
    types.instantiate(function.scheme, closure.use, *callee->type_arguments);
  }
  return callee;
}

Value Evaluator::evaluate_body(const Closure& closure, Frame* callee) {
  const check::Function& function = *closure.function.node;
  const Temporarily scope(frame, callee);
  const AtSite site(is_built_in(function.span) ? nullptr : options_.sites, function, callee);
  for (std::size_t position = 0; position < function.parameters.size(); ++position) {
    bind(*function.parameters[position], closure.arguments[position]);
  }
  return evaluate(*function.body);
}

Value Evaluator::call(const Closure& closure, const Frame& callee) {
  const check::Function& function = *closure.function.node;
  Abstraction abstraction(context);
  abstraction.key = fmt::format("{} {} {}", fmt::ptr(&function), fmt::ptr(callee.parent), unsafe_);
  Frame* inside = new_frame(callee.parent);
  inside->type_arguments = callee.type_arguments;
  if (callee.type_arguments != nullptr) {
    // The debugger shows a function's values with the field names of the first call's types.
    abstraction.key += spell_type_arguments(*this, function.scheme, *callee.type_arguments);
  }
  for (const check::Symbol* parameter : function.scheme.parameters) {
    abstraction.key += ";";
    const auto found = callee.bindings.find(parameter);
    if (found == callee.bindings.end()) {
      continue;
    }
    const Binding& given = found->second;
    const bool evaluated = given.kind == Binding::Kind::Value;
    if (parameter->kind == check::SymbolKind::TypeParameter) {
      const Value model = evaluated ? given.value : types.model_of({given.type, given.frame});
      inside->bind(parameter, abstraction.value(model, true));
    } else {
      const Operand size = evaluated ? given.value.leaf : types.size_of({given.size, given.frame});
      inside->bind(parameter, abstraction.size(size));
    }
  }
  std::vector<bool> consumes;
  Closure formal{.function = closure.function};
  for (const Value& argument : closure.arguments) {
    const bool is_consuming = check::is_consuming(*function.parameters[formal.arguments.size()]);
    consumes.resize(abstraction.parameters.size());
    formal.arguments.push_back(abstraction.value(argument, false));
    while (consumes.size() < abstraction.parameters.size()) {
      consumes.push_back(is_consuming && abstraction.parameters[consumes.size()]->is_array());
    }
  }

  const auto [known, is_new] = instances_.try_emplace(abstraction.key);
  Instance& instance = known->second;
  if (is_new) {
    instance.signature.name =
        Name(fmt::format("{}_{}", function.symbol->name.text(), instances_.size()));
    instance.signature.parameters = abstraction.parameters;
    instance.signature.consumes = std::move(consumes);
    define(instance, formal, inside);
  }
  const Operands results = builder().call(instance.signature, abstraction.arguments);
  return instance.result.with_leaves(
      ir::OperandSpan(results).last(instance.result.leaves().size()));
}

void Evaluator::define(Instance& instance, const Closure& closure, Frame* callee) {
  const check::Function& source = *closure.function.node;
  ir::Function& signature = instance.signature;
  signature.location = source.span;
  signature.attributes.flags |= has_attribute(source, "noinline") ? ir::Attributes::NoInline : 0;
  signature.attributes.flags |= has_attribute(source, "inline") ? ir::Attributes::Inline : 0;

  // Each size of the result that the body computes becomes an extra result. For a recursive
  // function every size does, since its own calls need the signature before the body is known.
  const Operand marker = context.variable({});
  Operands sizes;
  const auto declare_results = [&](const Value& tree) {
    instance.result = tree.map([&](Operand leaf) {
      ir::Type type = leaf->type;
      for (Operand& size : type.shape) {
        if (source.is_recursive ||
            (!is_bound_before(size, marker) && ir::position_of(size, sizes) < 0)) {
          sizes.push_back(size);
          size = signature.results.emplace_back(context.variable({Scalar::I64}));
        } else if (!is_bound_before(size, marker)) {
          size = signature.results[ir::position_of(size, sizes)];
        }
      }
      return context.variable(std::move(type));
    });
    ir::append(signature.results, instance.result.leaves());
  };
  if (source.is_recursive) {
    declare_results(types.structure_of({source.result, callee}));
    sizes.clear();
  }

  ir::Builder own(context);
  const Temporarily elsewhere(builder_, &own);
  const Temporarily no_callers(call_sites_, {});
  const AtSite nowhere(options_.sites);
  // Built-in code has no user's expression around it here to take its location from.
  own.provenance.location = source.span;
  ir::Body body = own.body([&] {
    const Value result = evaluate_body(closure, callee);
    if (!source.is_recursive) {
      declare_results(result);
    }
    for (const Operand leaf : source.is_recursive ? result.leaves() : Operands()) {
      ir::append(sizes, leaf->type.shape);
    }
    return ir::joined(sizes, result.leaves());
  });
  program.functions.emplace_back(signature).body = std::move(body);
}

}  // namespace raido::lower
