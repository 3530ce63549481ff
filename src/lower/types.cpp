// A size parameter gets its value in one of two ways:
//
//     def f [n] (xs: [n]i32) = ...          `n` is read off the argument's shape, by `match`
//     def g [n] (xs: [n + 1]i32) = ...      `n` is what the checker inferred, by `instantiate`
//
// In the second case the inferred expression is bound unevaluated, until something needs its value.

#include <algorithm>

#include "lower/evaluator.h"

namespace raido::lower {
namespace {

/// Whether the symbol is wanted, and `target` itself does not bind it yet.
bool lacks(const Frame& target, const Symbols& wanted, const check::Symbol* symbol) {
  return std::find(wanted.begin(), wanted.end(), symbol) != wanted.end() &&
         !target.bindings.contains(symbol);
}

Binding unevaluated(const check::TypeArgument& argument, Frame* frame) {
  return {.kind = argument.type != nullptr ? Binding::Kind::Type : Binding::Kind::Size,
          .frame = frame,
          .type = argument.type,
          .size = argument.size};
}

/// The types directly inside a record, a sum or a function type.
std::vector<const check::Type*> components_of(const check::Type& type) {
  std::vector<const check::Type*> components;
  if (const auto* record = type.try_as<check::RecordType>()) {
    for (const check::Field& field : record->fields) {
      components.push_back(field.type);
    }
  } else if (const auto* sum = type.try_as<check::SumType>()) {
    for (const check::Variant& variant : sum->variants) {
      components.insert(components.end(), variant.payload.begin(), variant.payload.end());
    }
  } else if (const auto* function = type.try_as<check::FunctionType>()) {
    components = {function->parameter, function->result};
  }
  return components;
}

/// Whether the size mentions a variable that may hold an array.
bool reads_array(const check::Expression& size) {
  bool reads =
      size.is<check::Variable>() && !size.type->is_plain && !size.type->is<check::FunctionType>();
  check::for_each_child(const_cast<check::Expression&>(size),
                        [&](check::Expression*& child) { reads = reads || reads_array(*child); });
  return reads;
}

}  // namespace

void TypeEvaluator::settle_sizes(const check::Type& type) {
  if (type.is_plain || type.is<check::FunctionType>()) {
    return;
  }
  if (const auto* array = type.try_as<check::ArrayType>()) {
    if (reads_array(*array->size) && evaluator_.frame->find(array->size) == nullptr &&
        is_known({array->size, evaluator_.frame})) {
      evaluator_.evaluate(*array->size);
    }
    settle_sizes(*array->element);
  }
  for (const check::Type* component : components_of(type)) {
    settle_sizes(*component);
  }
}

ScopedType TypeEvaluator::resolve(ScopedType type) {
  const auto* named = type.node->try_as<check::NamedType>();
  const Binding* binding = named != nullptr ? type.frame->find(named->symbol) : nullptr;
  if (binding == nullptr || binding->kind == Binding::Kind::Value) {
    return type;
  }
  if (binding->kind == Binding::Kind::Type) {
    return resolve(ScopedType{binding->type, binding->frame});
  }
  const check::TypeDefinition& definition = *binding->definition;
  Frame* inside =
      definition.parameters.empty() ? binding->frame : evaluator_.new_frame(binding->frame);
  for (std::size_t position = 0; position < definition.parameters.size(); ++position) {
    inside->bindings[definition.parameters[position]] =
        unevaluated(named->arguments[position], type.frame);
  }
  return resolve(ScopedType{definition.type, inside});
}

ScopedSize TypeEvaluator::resolve(ScopedSize size) {
  const auto* variable = size.node->try_as<check::Variable>();
  const Binding* binding = variable != nullptr ? size.frame->find(variable->symbol) : nullptr;
  const bool deferred = binding != nullptr && binding->kind == Binding::Kind::Size;
  return deferred ? resolve(ScopedSize{binding->size, binding->frame}) : size;
}

bool TypeEvaluator::is_known(ScopedSize size) {
  size = resolve(size);
  if (size.frame->find(size.node) != nullptr || size.node->is<check::Lambda>()) {
    return true;
  }
  if (const auto* variable = size.node->try_as<check::Variable>()) {
    const check::Symbol& symbol = *variable->symbol;
    return symbol.kind == check::SymbolKind::Intrinsic || size.frame->find(&symbol) != nullptr ||
           (symbol.stands_for != nullptr && is_known({symbol.stands_for, size.frame}));
  }
  bool known = !size.node->is<check::Hole>();
  check::for_each_child(const_cast<check::Expression&>(*size.node), [&](check::Expression*& child) {
    known = known && is_known({child, size.frame});
  });
  return known;
}

Operand TypeEvaluator::size_of(ScopedSize size) {
  size = resolve(size);
  if (const Operand evaluated = size.frame->find(size.node)) {
    return evaluated;
  }
  if (!is_known(size)) {
    return nullptr;
  }
  // The size's own frame may outlive the IR body that is being built, so the operand is recorded in
  // a temporary frame instead.
  const Temporarily scope(evaluator_.frame, evaluator_.new_frame(size.frame));
  return evaluator_.evaluate(*size.node).leaf;
}

Value TypeEvaluator::model_of(ScopedType type) {
  return model_of(type, [this](ScopedSize size) { return size_of(size); });
}

Value TypeEvaluator::structure_of(ScopedType type) {
  return model_of(type, [](ScopedSize) { return nullptr; });
}

Value TypeEvaluator::model_of(ScopedType type, const SizeReader& read) {
  type = resolve(type);
  const auto record_of = [&](const std::vector<const check::Type*>& types) {
    Value record = Value::record({});
    for (const check::Type* each : types) {
      record.parts.edit().push_back(model_of({each, type.frame}, read));
    }
    return record;
  };
  switch (type.node->kind) {
    case check::TypeKind::Scalar:
      return context_.constant(type.node->as<check::ScalarType>().scalar, 0);
    case check::TypeKind::Array: {
      const auto& array = type.node->as<check::ArrayType>();
      const Operand size = read(resolve(ScopedSize{array.size, type.frame}));
      return model_of({array.element, type.frame}, read).map([&](Operand leaf) {
        return context_.variable(leaf->type.array_of(size));
      });
    }
    case check::TypeKind::Record: {
      Value record = record_of(components_of(*type.node));
      return record.parts.empty() ? Value(context_.unit()) : record;
    }
    case check::TypeKind::Sum: {
      const auto& variants = type.node->as<check::SumType>().variants;
      Value sum(Value::Kind::Sum,
                context_.constant(variants.size() > 256 ? Scalar::U32 : Scalar::U8, 0), {});
      for (const check::Variant& variant : variants) {
        sum.parts.edit().push_back(record_of({variant.payload.begin(), variant.payload.end()}));
      }
      return sum;
    }
    case check::TypeKind::Named: {
      const auto& named = type.node->as<check::NamedType>();
      if (named.symbol->kind == check::SymbolKind::Intrinsic) {
        return {Value::Kind::Accumulator,
                nullptr,
                {model_of({named.arguments[0].type, type.frame}, read)}};
      }
      // A type parameter that nothing binds has no values that matter, so `()` will do.
      const Binding* binding = type.frame->find(named.symbol);
      return binding != nullptr ? binding->value : Value(context_.unit());
    }
    default: return evaluator_.make_closure({.hole = type});
  }
}

void TypeEvaluator::match(ScopedType type, const Value& value, const Symbols& wanted, Frame& target,
                          int depth) {
  if (wanted.empty() || type.node->is_plain || value.kind == Value::Kind::Function) {
    return;
  }
  type = resolve(type);
  if (const auto* named = type.node->try_as<check::NamedType>()) {
    // A lifted parameter is not bound from a value, since its other values may have other sizes.
    if (lacks(target, wanted, named->symbol) &&
        named->symbol->liftedness == check::Liftedness::Unlifted) {
      target.bind(named->symbol, value.map([&](Operand leaf) {
        return context_.variable(leaf->type.row(depth));
      }));
    } else if (named->symbol->kind == check::SymbolKind::Intrinsic) {
      match({named->arguments[0].type, type.frame}, value.parts[0], wanted, target, depth);
    }
  } else if (const auto* array = type.node->try_as<check::ArrayType>()) {
    const auto* size = resolve(ScopedSize{array->size, type.frame}).node->try_as<check::Variable>();
    if (size != nullptr && lacks(target, wanted, size->symbol) && value.size(depth) != nullptr) {
      target.bind(size->symbol, value.size(depth));
      ir::Context::suggest_name(value.size(depth), size->symbol->name);
    }
    match({array->element, type.frame}, value, wanted, target, depth + 1);
  } else if (const auto* record = type.node->try_as<check::RecordType>()) {
    for (std::size_t field = 0; field < record->fields.size(); ++field) {
      match({record->fields[field].type, type.frame}, value.parts[field], wanted, target, depth);
    }
  } else if (const auto* sum = type.node->try_as<check::SumType>()) {
    for (std::size_t variant = 0; variant < sum->variants.size(); ++variant) {
      const std::vector<check::Type*>& payload = sum->variants[variant].payload;
      for (std::size_t part = 0; part < payload.size(); ++part) {
        match({payload[part], type.frame}, value.parts[variant].parts[part], wanted, target, depth);
      }
    }
  }
}

void TypeEvaluator::match(ScopedSize pattern, ScopedSize actual, const Symbols& wanted,
                          Frame& target) {
  pattern = resolve(pattern);
  actual = resolve(actual);
  if (const auto* variable = pattern.node->try_as<check::Variable>()) {
    if (lacks(target, wanted, variable->symbol) && is_known(actual)) {
      target.bindings[variable->symbol] = {
          .kind = Binding::Kind::Size, .frame = actual.frame, .size = actual.node};
    }
  } else if (pattern.node->is<check::Apply>() && actual.node->is<check::Apply>()) {
    const auto& formal = pattern.node->as<check::Apply>().arguments;
    const auto& given = actual.node->as<check::Apply>().arguments;
    for (std::size_t position = 0; position < std::min(formal.size(), given.size()); ++position) {
      match(ScopedSize{formal[position].value, pattern.frame},
            ScopedSize{given[position].value, actual.frame}, wanted, target);
    }
  }
}

void TypeEvaluator::match(const SizePairs& sizes, Symbols wanted, Frame& target) {
  // A module type may spell `k + 1` as `1 + k`. So a parameter is looked for inside a size only if
  // it is nowhere a whole one, and then the checker has made sure that the spellings agree.
  for (const auto& [pattern, actual] : sizes) {
    if (const auto* variable = pattern.node->try_as<check::Variable>()) {
      match(pattern, actual, wanted, target);
      std::erase(wanted, variable->symbol);
    }
  }
  for (const auto& [pattern, actual] : sizes) {
    match(pattern, actual, wanted, target);
  }
}

void TypeEvaluator::match(ScopedType pattern, ScopedType actual, const Symbols& wanted,
                          Frame& target, SizePairs& sizes) {
  if (pattern.node->is_plain) {
    return;
  }
  const auto* parameter = pattern.node->try_as<check::NamedType>();
  if (parameter != nullptr && std::count(wanted.begin(), wanted.end(), parameter->symbol) != 0) {
    target.bindings.try_emplace(
        parameter->symbol,
        Binding{.kind = Binding::Kind::Type, .frame = actual.frame, .type = actual.node});
    return;
  }
  if (const ScopedType expanded = resolve(pattern); expanded.node != pattern.node) {
    match(expanded, actual, wanted, target, sizes);
    return;
  }
  actual = resolve(actual);
  if (actual.node->is<check::NamedType>()) {
    match(pattern, structure_of(actual), wanted, target);
  } else if (pattern.node->is<check::ArrayType>() && actual.node->is<check::ArrayType>()) {
    const auto& formal = pattern.node->as<check::ArrayType>();
    const auto& given = actual.node->as<check::ArrayType>();
    sizes.emplace_back(resolve(ScopedSize{formal.size, pattern.frame}),
                       ScopedSize{given.size, actual.frame});
    match(ScopedType{formal.element, pattern.frame}, ScopedType{given.element, actual.frame},
          wanted, target, sizes);
  } else {
    const std::vector<const check::Type*> formal = components_of(*pattern.node);
    const std::vector<const check::Type*> given = components_of(*actual.node);
    for (std::size_t position = 0; position < std::min(formal.size(), given.size()); ++position) {
      match(ScopedType{formal[position], pattern.frame}, ScopedType{given[position], actual.frame},
            wanted, target, sizes);
    }
  }
}

void TypeEvaluator::instantiate(const check::Scheme& scheme, Scoped<check::Expression> use,
                                Frame& target) {
  if (use.node == nullptr) {
    return;
  }
  for (const check::Instance& instance : use.node->as<check::Variable>().instances) {
    const check::Expression* size = instance.argument.size;
    if (lacks(target, scheme.parameters, instance.parameter) &&
        (size == nullptr || is_known({size, use.frame}))) {
      target.bindings[instance.parameter] = unevaluated(instance.argument, use.frame);
    }
  }
  // Through a module type or a recursive call, the use's instances are for other parameters than
  // this scheme's. Matching the two types finds the rest.
  if (target.bindings.size() < scheme.parameters.size()) {
    SizePairs sizes;
    match(ScopedType{scheme.type, &target}, ScopedType{use.node->type, use.frame},
          scheme.parameters, target, sizes);
    match(sizes, scheme.parameters, target);
  }
}

Value TypeEvaluator::blank(const Value& model, bool zeroed) {
  return model.map([&](Operand leaf) {
    ir::Type type = leaf->type;
    std::replace(type.shape.begin(), type.shape.end(), Operand(), context_.i64(0));
    return zeroed ? evaluator_.builder().zeros(type) : evaluator_.builder().blank(type);
  });
}

}  // namespace raido::lower
