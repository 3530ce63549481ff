// The second pass, for expressions that bind no names.

#include "check/sizes/infer_sizes.h"

#include <utility>

#include "check/tree/print.h"
#include "check/tree/substitution.h"

namespace raido::check {

std::vector<Symbol*> unknown_since(Type* type, std::uint32_t start) {
  return free_symbols(type, [&](const Symbol* symbol) {
    return symbol->kind == SymbolKind::UnknownSize && symbol->id > start;
  });
}

Type* SizeInference::infer(Expression& expression) {
  return expression.type = type_of(expression);
}

Type* SizeInference::type_of(Expression& expression) {
  const auto infer_children = [&] {
    for_each_child(expression, [&](Expression* child) { infer(*child); });
  };
  switch (expression.kind) {
    case ExpressionKind::Literal:
    case ExpressionKind::Hole: return sizes_.fresh_type(expression.type, expression.span);
    case ExpressionKind::Variable: return variable(expression.as<Variable>());
    case ExpressionKind::Record: return record(expression.as<Record>());
    case ExpressionKind::Array: return array(expression.as<Array>());
    case ExpressionKind::Construct: return construct(expression.as<Construct>());
    case ExpressionKind::Project: {
      const auto& project = expression.as<Project>();
      const auto& source = sizes_.expose(infer(*project.record))->as<RecordType>();
      return source.fields[source.find(project.field)].type;
    }
    case ExpressionKind::Index: {
      infer_children();
      auto& index = expression.as<Index>();
      return subscripted(
          index.array->type, index.subscripts,
          [&](const Subscript& slice, Size rows) { return slice_size(index, slice, rows); });
    }
    case ExpressionKind::Update: infer_children(); return update(expression.as<Update>());
    case ExpressionKind::Range:
      infer_children();
      return context_.array_type(range_size(expression.as<Range>()),
                                 expression.as<Range>().first->type);
    case ExpressionKind::Apply: infer_children(); return apply(expression.as<Apply>());
    case ExpressionKind::Lambda: return lambda(expression.as<Lambda>());
    case ExpressionKind::Let: return let(expression.as<Let>());
    case ExpressionKind::LetFunction: return let_function(expression.as<LetFunction>());
    case ExpressionKind::If: return conditional(expression.as<If>());
    case ExpressionKind::Match: return match(expression.as<Match>());
    case ExpressionKind::Loop: return loop(expression.as<Loop>());
    case ExpressionKind::Ascription: return coercion(expression.as<Ascription>());
    case ExpressionKind::Assert: infer_children(); return expression.as<Assert>().value->type;
    case ExpressionKind::Attributed: break;
  }
  return infer(*expression.as<Attributed>().value);
}

Size SizeInference::unknown_size(Expression& owner, const char* origin) {
  return context_.size_of(owner.unknown_sizes.emplace_back(
      context_.invent_size(SymbolKind::UnknownSize, owner.span, origin)));
}

Type* SizeInference::variable(Variable& variable) {
  if (variable.scheme == nullptr) {
    return variable.symbol->kind == SymbolKind::Intrinsic ? variable.type : variable.symbol->type;
  }
  Substitution substitution(context_);
  if (definition_ != nullptr && variable.symbol == definition_->symbol) {
    // A recursive call uses the scheme that `prepare_recursion` made.
    variable.scheme = recursive_scheme_;
    substitution.renames_parameters = true;
  } else if (variable.scheme->parameters.empty()) {
    return variable.scheme->type;
  }
  const std::vector<Instance> unsized = std::exchange(variable.instances, {});
  auto next = unsized.begin();
  for (Symbol* parameter : variable.scheme->parameters) {
    TypeArgument argument;
    if (parameter->kind == SymbolKind::TypeParameter) {
      // The first pass made no instance for a parameter that `abstract_over_results` added.
      Type* skeleton = next != unsized.end() ? next++->argument.type : parameter->type;
      argument.type = sizes_.fresh_type(skeleton, variable.span, parameter->liftedness);
    } else {
      argument.size = sizes_.fresh_size(variable.span, "an array that this takes or gives");
    }
    substitution.bind(parameter, argument);
    variable.instances.push_back({parameter, argument});
  }
  return substitution.apply(variable.scheme->type);
}

Type* SizeInference::record(Record& record) {
  std::vector<Field> fields;
  for (const auto& [name, value] : record.fields) {
    fields.push_back({name, infer(*value)});
  }
  sort_fields(fields);
  return context_.record_type(std::move(fields));
}

Type* SizeInference::array(Array& array) {
  Type* element = sizes_.fresh_type(array.type->as<ArrayType>().element, array.span);
  for (Expression* item : array.elements) {
    sizes_.expect(element, infer(*item), item->span, "like the first, this element");
  }
  const auto count = static_cast<std::int64_t>(array.elements.size());
  return context_.array_type(context_.constant_size(count, array.span), element);
}

Type* SizeInference::construct(Construct& construct) {
  auto& sum = sizes_.expose(sizes_.fresh_type(construct.type, construct.span))->as<SumType>();
  auto expected = sum.variants[sum.find(construct.name)].payload.begin();
  for (Expression* part : construct.payload) {
    sizes_.expect(*expected++, infer(*part), part->span, "this payload");
  }
  return &sum;
}

Type* SizeInference::subscripted(Type* array, const std::vector<Subscript>& subscripts,
                                 const std::function<Size(const Subscript&, Size)>& slice_size) {
  std::vector<Size> kept;
  for (const Subscript& subscript : subscripts) {
    const auto& rows = sizes_.expose(array)->as<ArrayType>();
    if (subscript.is_slice) {
      kept.push_back(slice_size(subscript, rows.size));
    }
    array = rows.element;
  }
  for (auto size = kept.rbegin(); size != kept.rend(); ++size) {
    array = context_.array_type(*size, array);
  }
  return array;
}

Size SizeInference::slice_size(Index& index, const Subscript& slice, Size rows) {
  const auto& [is_slice, start, end, stride] = slice;
  if (start == nullptr && end == nullptr && stride != nullptr && is_constant(stride, -1)) {
    return rows;
  }
  const bool is_expressible = (stride == nullptr || is_constant(stride, 1)) &&
                              (start == nullptr || can_be_size(*start)) &&
                              (end == nullptr || can_be_size(*end));
  Size limit = end != nullptr ? end : rows;
  if (!is_expressible || is_too_heavy(limit)) {
    return unknown_size(index, "this slice");
  }
  return start == nullptr || is_constant(start, 0)
             ? limit
             : context_.arithmetic("-", limit, start, index.span);
}

Type* SizeInference::with_field(Type* record, const Update& update, std::size_t step) {
  if (step == update.steps.size()) {
    has_replaced_sized_field_ |= !resolve(record)->is_plain;
    if (field_sizes_ == FieldSizes::FromOldValue && !may_hold_function(record)) {
      // Joining solves the sizes that the new value leaves open, and lets the others differ.
      SizeUnifier::Join state{update.span, context_.tick(), false, {}};
      sizes_.join(record, update.value->type, state);
    }
    return update.value->type;
  }
  const auto& source = sizes_.expose(record)->as<RecordType>();
  std::vector<Field> fields = source.fields;
  Type*& field = fields[source.find(update.steps[step].field)].type;
  field = with_field(field, update, step + 1);
  return context_.record_type(std::move(fields));
}

Type* SizeInference::update(Update& update) {
  Type* target = update.source->type;
  if (std::none_of(update.steps.begin(), update.steps.end(),
                   [](const Step& step) { return step.field.empty(); })) {
    return with_field(target, update, 0);
  }
  for (const Step& step : update.steps) {
    if (step.field.empty()) {
      target = subscripted(target, step.subscripts, [&](const Subscript&, Size) {
        return sizes_.fresh_size(update.span, "the slice that is updated");
      });
    } else {
      const auto& source = sizes_.expose(target)->as<RecordType>();
      target = source.fields[source.find(step.field)].type;
    }
  }
  sizes_.expect(target, update.value->type, update.value->span, "the new value");
  return update.source->type;
}

Size SizeInference::range_size(Range& range) {
  const auto counts_from = [&](std::int64_t first) {
    return is_constant(range.first, first) &&
           (range.second == nullptr || is_constant(range.second, first + 1));
  };
  const bool is_inclusive = range.ending == RangeEnd::Inclusive;
  if (resolve(range.end->type) == scalar_type(Scalar::I64) && range.ending != RangeEnd::Above &&
      can_be_size(*range.end) && can_be_size(*range.first)) {
    if (is_inclusive ? counts_from(1) && range.second != nullptr : counts_from(0)) {
      return range.end;
    }
    if (range.second == nullptr) {
      Size distance = context_.arithmetic("-", range.end, range.first, range.span);
      Size one = context_.constant_size(1, range.span);
      return is_inclusive ? context_.arithmetic("+", distance, one, range.span) : distance;
    }
  }
  return unknown_size(range, "this range");
}

Type* SizeInference::apply(Apply& apply) {
  Type* type = apply.function->type;
  for (Argument& argument : apply.arguments) {
    const auto& arrow = sizes_.expose(type)->as<FunctionType>();
    const std::size_t position = &argument - apply.arguments.data();
    sizes_.expect({arrow.parameter, argument.value->type, argument.value->span,
                   [&apply, position] { return describe_argument(apply, position); }});
    type = apply_once(apply, arrow, argument);
  }
  return lightened(type, apply);
}

Type* SizeInference::apply_once(Apply& apply, const FunctionType& arrow, Argument& argument) {
  if (arrow.result->is_plain) {
    return arrow.result;
  }
  Substitution substitution(context_);
  const std::size_t known = apply.unknown_sizes.size();
  for (const Symbol* existential : arrow.existentials) {
    substitution.bind(existential, unknown_size(apply, "the result of this call"));
  }
  Expression& value = *argument.value;
  // If the result mentions the parameter, the argument takes its place: `iota (n + 1)` has the type
  // `[n + 1]i64`. An argument that cannot be a size gives an unknown size instead.
  bool is_inexpressible = arrow.name != nullptr && mentions(arrow.result, arrow.name);
  if (is_inexpressible && can_be_size(value)) {
    substitution.bind(arrow.name, &value);
    is_inexpressible = false;
  } else if (is_inexpressible && resolve(value.type) == scalar_type(Scalar::I64)) {
    if (has_binding(value)) {
      context_.warn("size-with-binding", value.span,
                    "a size with binding in it cannot be tracked, and so is unknown",
                    {{{}, "bind it to a name first"}});
    }
    argument.size = context_.invent_size(SymbolKind::UnknownSize, value.span, "this value");
    substitution.bind(arrow.name, context_.size_of(argument.size));
    is_inexpressible = false;
  }
  Type* result = substitution.apply(arrow.result);
  for (Symbol* size : substitution.hoisted) {
    size->span = apply.span;
    size->origin = "the result of this call";
    apply.unknown_sizes.push_back(size);
  }
  if (is_inexpressible) {
    result = without_names(result, {arrow.name}, apply);
  }
  for (std::size_t index = known; index < apply.unknown_sizes.size(); ++index) {
    const Symbol* size = apply.unknown_sizes[index];
    for_each_free_symbol(result, [&](const Symbol* symbol, Place place) {
      if (symbol == size && place.is_in_parameter && !is_witnessed(result, size)) {
        fail("existential-in-parameter", value.span,
             fmt::format("this gives a size that is known only once it is called, but the rest of "
                         "the call, {}, needs that size beforehand",
                         Printer().describe(result)),
             {{{}, "instead of composing the functions, pipe the value through them with `|>`"}});
      }
    });
  }
  return result;
}

Type* SizeInference::lightened(Type* type, Expression& owner) {
  std::vector<std::pair<Size, Size>> heavy;
  for_each_size(type, [&](Size size, Place place) {
    if (place.is_witness && !size->is<Variable>() && is_too_heavy(size)) {
      heavy.emplace_back(size, unknown_size(owner, "this, which is too intricate to track"));
    }
  });
  return heavy.empty() ? type : map_sizes(context_, type, [&](Size size) {
    for (const auto& [original, unknown] : heavy) {
      if (original == resolve(size)) {
        return unknown;
      }
    }
    return size;
  });
}

Type* SizeInference::coercion(Ascription& coercion) {
  infer(*coercion.value);
  Annotation& annotation = *coercion.annotation;
  prepare(annotation);
  Type* source = annotation.type;
  if (coercion.coerces) {
    // `:>` keeps each anonymous size as it is in the value. The value may have any size where one
    // is written out, since those are checked at run time.
    std::vector<Symbol*> anonymous = annotation.anonymous;
    source = map_sizes(context_, source, [&](Size size) {
      return std::erase(anonymous, symbol_of(size)) > 0 ? size : sizes_.placeholder(coercion.span);
    });
  }
  sizes_.expect(source, coercion.value->type, coercion.value->span, "this expression");
  for (const UntrackedSize& size : coercion.untracked) {
    infer(*size.value);
  }
  return annotation.type;
}

}  // namespace raido::check
