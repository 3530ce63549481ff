// The first pass, for expressions that neither bind names nor call functions.

#include "check/types/elaborate.h"

#include "check/tree/print.h"
#include "check/tree/substitution.h"
#include "check/types/calls.h"
#include "check/types/source_index.h"

namespace raido::check {
namespace {

constexpr Constraint array_element = {.limit = Liftedness::Unlifted, .limit_reason = "an array"};

}  // namespace

void Elaborator::record_error(const CompileError& error) {
  const Diagnostic& found = error.diagnostics().front();
  // An unknown name is reported once, however often it is used.
  const auto repeats = [&](const Diagnostic& earlier) {
    return found.name.starts_with("unknown-") && earlier.message == found.message;
  };
  ++faults_;
  if (std::ranges::none_of(errors_, repeats)) {
    errors_.push_back(found);
  }
}

Expression* Elaborator::expression(const syntax::Expression& written) {
  constexpr int most_faults = 20;
  try {
    if (faults_ < most_faults) {
      return unguarded(written);
    }
  } catch (const CompileError& error) {
    record_error(error);
  } catch (const FollowOnError&) {
    uses_faulty_term_ = true;
  }
  return context_.node<Hole>(written.span, types_.fresh(written.span));
}

Expression* Elaborator::unguarded(const syntax::Expression& written) {
  Calls calls(*this, context_, types_);
  using Kind = syntax::ExpressionKind;
  const Span span = written.span;
  switch (written.kind) {
    case Kind::Literal: return literal(written.as<syntax::Literal>().value, span);
    case Kind::String: return string(written.as<syntax::String>());
    case Kind::Hole: return holes_.emplace_back(context_.node<Hole>(span, types_.fresh(span)));
    case Kind::Variable: return variable(written.as<syntax::Variable>().path, span);
    case Kind::Broken: throw FollowOnError();
    case Kind::Parenthesised:
      return indexed(span, expression(*written.as<syntax::Parenthesised>().inner));
    case Kind::LocalOpen: return local_open(written.as<syntax::LocalOpen>());
    case Kind::Tuple:
      return record(numbered<syntax::Record::Field>(written.as<syntax::Tuple>().elements), span);
    case Kind::Record:
      require_distinct(names_of(written.as<syntax::Record>().fields), "field");
      return record(written.as<syntax::Record>().fields, span);
    case Kind::Array: return array(written.as<syntax::Array>());
    case Kind::Constructor: return construct(written.as<syntax::Constructor>());
    case Kind::Access:
      return access(expression(*written.as<syntax::Access>().source),
                    written.as<syntax::Access>().step, span);
    case Kind::Update: {
      const auto& with = written.as<syntax::Update>();
      return update(expression(*with.source), with.steps, *with.value, span);
    }
    case Kind::Range: return range(written.as<syntax::Range>());
    case Kind::Apply: return calls.call(written.as<syntax::Apply>());
    case Kind::Prefix: return calls.prefix(written.as<syntax::Prefix>());
    case Kind::Infix: return calls.infix(written.as<syntax::Infix>());
    case Kind::OperatorSection:
      return calls.operator_section(written.as<syntax::OperatorSection>());
    case Kind::AccessSection: return calls.access_section(written.as<syntax::AccessSection>());
    case Kind::Lambda: return lambda(written.as<syntax::Lambda>());
    case Kind::Let: return let(written.as<syntax::Let>());
    case Kind::LetUpdate: return let_update(written.as<syntax::LetUpdate>());
    case Kind::LetFunction: return let_function(written.as<syntax::LetFunction>());
    case Kind::If: return conditional(written.as<syntax::If>());
    case Kind::Match: return match(written.as<syntax::Match>());
    case Kind::Loop: return loop(written.as<syntax::Loop>());
    case Kind::Ascription: return ascription(written.as<syntax::Ascription>());
    case Kind::Assert: return assertion(written.as<syntax::Assert>());
    case Kind::Attributed: break;
  }
  Expression* value = expression(*written.as<syntax::Attributed>().value);
  auto* node = context_.node<Attributed>(span, value->type);
  node->attribute = written.as<syntax::Attributed>().attribute;
  node->value = value;
  return node;
}

Expression* Elaborator::expression(const syntax::Expression* written, Type* type,
                                   std::string_view subject) {
  if (written == nullptr) {
    return nullptr;
  }
  Expression* result = expression(*written);
  types_.expect(type, result->type, written->span, subject);
  return result;
}

Literal* Elaborator::literal(const syntax::Constant& value, Span span) {
  const ScalarSet scalars = value.is_decimal ? float_types : number_types;
  Type* type = value.type ? scalar_type(*value.type) : types_.fresh(span, {.scalars = scalars});
  return literals_.emplace_back(context_.node<Literal>(span, type), value).first;
}

Expression* Elaborator::indexed(Span span, Expression* value) {
  if (context_.index != nullptr) {
    context_.index->parts.push_back({span, value});
  }
  return value;
}

Expression* Elaborator::string(const syntax::String& written) {
  Type* byte = scalar_type(Scalar::U8);
  auto* node = context_.node<Array>(written.span, unsized_array(byte));
  for (const char character : written.bytes) {
    auto* element = context_.node<Literal>(written.span, byte);
    element->integer = static_cast<unsigned char>(character);
    node->elements.push_back(element);
  }
  return node;
}

Type* Elaborator::unsized_array(Type* element) {
  return context_.array_type(context_.node<Hole>({}, scalar_type(Scalar::I64)), element);
}

Expression* Elaborator::variable(const syntax::Path& path, Span span) {
  std::size_t length = 0;
  const Term term = scope_.term(path, length);
  if (term.module != nullptr) {
    fail("not-a-value", span, fmt::format("`{}` is a module, not a value", span.text()));
  }
  if (const auto& [name, name_span] = path[length - 1]; name.text().starts_with('_')) {
    fail("underscore-name-used", name_span,
         fmt::format("the underscore says that `{}` is never used", name.text()),
         {{term.symbol->span, "to use it, rename it here"}});
  }
  Variable* named = use(term, length == path.size() ? span : span.to(path[length - 1].span));
  if (context_.index != nullptr) {
    // The lookup has just recorded the name.
    context_.index->occurrences.back().use = named;
  }
  Expression* result = named;
  for (; length < path.size(); ++length) {
    const auto& [field, field_span] = path[length];
    result = access(result, {field, {}, field_span}, span.to(field_span));
  }
  return result;
}

Variable* Elaborator::use(const Term& term, Span span) {
  term.symbol->is_used = true;
  auto* node = context_.node<Variable>(span, term.symbol->type);
  node->symbol = term.symbol;
  node->scheme = term.scheme;
  if (term.scheme == nullptr) {
    return node;
  }
  // Only type parameters are instantiated here. The second pass deals with sizes.
  Substitution substitution(context_);
  substitution.size_rule = [](Size size) { return size; };
  for (Symbol* parameter : term.scheme->parameters) {
    if (parameter->kind == SymbolKind::TypeParameter) {
      const auto overload = context_.overloads.find(parameter);
      const Constraint plain{.limit = parameter->liftedness,
                             .limit_reason = "a type parameter that is not declared lifted"};
      Type* argument =
          types_.fresh(span, overload != context_.overloads.end() ? overload->second : plain);
      substitution.bind(parameter, {argument, nullptr});
      node->instances.push_back({parameter, {argument, nullptr}});
    }
  }
  node->type = node->instances.empty() ? term.scheme->type : substitution.apply(term.scheme->type);
  return node;
}

Expression* Elaborator::local_open(const syntax::LocalOpen& written) {
  const Scope::Block block(scope_, written.inner->span);
  const Term module = scope_.module(written.module);
  scope_.open(Scope::members_of(*module.module, written.module.back().span));
  return expression(*written.inner);
}

Expression* Elaborator::record(const std::vector<syntax::Record::Field>& written, Span span) {
  auto* node = context_.node<Record>(span, nullptr);
  std::vector<Field> fields;
  for (const auto& [name, value] : written) {
    node->fields.push_back({name.name, expression(*value)});
    fields.push_back({name.name, node->fields.back().value->type});
  }
  sort_fields(fields);
  node->type = context_.record_type(std::move(fields));
  return node;
}

Expression* Elaborator::array(const syntax::Array& written) {
  Type* element = types_.fresh(written.span, array_element);
  auto* node = context_.node<Array>(written.span, unsized_array(element));
  for (const syntax::Expression* item : written.elements) {
    node->elements.push_back(expression(item, element, "this element"));
  }
  return node;
}

Expression* Elaborator::construct(const syntax::Constructor& written) {
  auto* node = context_.node<Construct>(written.span, nullptr);
  node->name = written.name;
  std::vector<Type*> payload;
  for (const syntax::Expression* part : written.payload) {
    payload.push_back(node->payload.emplace_back(expression(*part))->type);
  }
  node->type = variant_type(written.name, std::move(payload), written.span);
  return node;
}

Type* Elaborator::variant_type(Name name, std::vector<Type*> payload, Span span) {
  TypeVariable* sum = types_.fresh(span);
  sum->variants = {{name, std::move(payload)}};
  return sum;
}

Type* Elaborator::field_type(Type* source, Name field, Span span) {
  std::vector<Name> candidates;
  if (const auto* known = resolve(source)->try_as<RecordType>()) {
    if (const int position = known->find(field); position >= 0) {
      return known->fields[position].type;
    }
    for (const Field& other : known->fields) {
      candidates.push_back(other.name);
    }
  }
  TypeVariable* wanted = types_.fresh(span);
  wanted->fields = {{field, types_.fresh(span)}};
  if (!types_.unify(source, wanted)) {
    fail("unknown-field", span,
         fmt::format("{} has no field `{}`", Printer(false).describe(source), field.text()),
         resolve(source)->is<ArrayType>()
             ? std::vector<Diagnostic::Note>{{{},
                                              "the size of an array is `length xs`, and the "
                                              "fields of its elements are `map (.field) xs`"}}
             : suggest({field, span}, candidates));
  }
  return wanted->fields.front().type;
}

Type* Elaborator::element_type(Type* source, Span span) {
  if (const auto* known = resolve(source)->try_as<ArrayType>()) {
    return known->element;
  }
  Type* element = types_.fresh(span, array_element);
  return types_.unify(unsized_array(element), source) ? element : nullptr;
}

Type* Elaborator::step(Type* source, const syntax::Step& written,
                       std::vector<Subscript>& subscripts) {
  if (!written.field.empty()) {
    return field_type(source, written.field, written.span);
  }
  Type* result = source;
  for (const syntax::Subscript& subscript : written.subscripts) {
    result = element_type(result, written.span);
    if (result == nullptr) {
      const bool is_function = resolve(source)->is<FunctionType>();
      fail("too-many-indices", written.span,
           fmt::format("this indexes {}, but {} has {}",
                       counted(written.subscripts.size(), "dimension"),
                       Printer(false).describe(source), subscripts.size()),
           is_function
               ? std::vector<Diagnostic::Note>{{{}, "to pass an array, put a space before `[`"}}
               : std::vector<Diagnostic::Note>{});
    }
    const bool is_slice = subscript.is_slice;
    Type* type = is_slice ? scalar_type(Scalar::I64) : types_.fresh(written.span, {signed_types});
    const std::string_view subject = is_slice ? "this part of a slice" : "an index";
    subscripts.push_back({is_slice, expression(subscript.start, type, subject),
                          expression(subscript.end, type, subject),
                          expression(subscript.stride, type, subject)});
  }
  for (const Subscript& subscript : subscripts) {
    result = subscript.is_slice ? unsized_array(result) : result;
  }
  return result;
}

Expression* Elaborator::access(Expression* source, const syntax::Step& written, Span span) {
  std::vector<Subscript> subscripts;
  Type* type = step(source->type, written, subscripts);
  if (written.field.empty()) {
    auto* node = context_.node<Index>(span, type);
    node->array = source;
    node->subscripts = std::move(subscripts);
    return indexed(written.span, node);
  }
  auto* node = context_.node<Project>(span, type);
  node->record = source;
  node->field = written.field;
  return indexed(written.span, node);
}

Expression* Elaborator::update(Expression* source, const std::vector<syntax::Step>& steps,
                               const syntax::Expression& value, Span span) {
  auto* node = context_.node<Update>(span, source->type);
  node->source = source;
  Type* target = source->type;
  for (const syntax::Step& written : steps) {
    node->steps.push_back({written.field, {}});
    target = step(target, written, node->steps.back().subscripts);
  }
  node->value = expression(&value, target, "the new value");
  return node;
}

Expression* Elaborator::range(const syntax::Range& written) {
  Type* element = types_.fresh(written.span, {signed_types});
  auto* node = context_.node<Range>(written.span, unsized_array(element));
  node->first = expression(written.first, element, "the start of a range");
  node->second = expression(written.second, element, "the second element of this range");
  node->end = expression(written.end, element, "the end of this range");
  node->ending = written.ending;
  return node;
}

Expression* Elaborator::conditional(const syntax::If& written) {
  auto* node = context_.node<If>(written.span, nullptr);
  node->condition = expression(written.condition, scalar_type(Scalar::Bool), "the condition");
  node->when_true = expression(*written.when_true);
  node->type = node->when_true->type;
  node->when_false = expression(*written.when_false);
  if (!types_.unify(node->type, node->when_false->type)) {
    types_.report(node->type, node->when_false->type, written.when_false->span, "the `else` branch",
                  {{written.when_true->span, "it must agree with the `then` branch"}});
  }
  types_.restrict(node->type, Liftedness::SizeLifted, "the result of an `if`", written.span);
  return node;
}

Expression* Elaborator::ascription(const syntax::Ascription& written) {
  auto* node = context_.node<Ascription>(written.span, nullptr);
  node->coerces = written.coerces;
  try {
    node->annotation = annotation(*written.type);
  } catch (const CompileError&) {
    // The value may have errors of its own, and an editor wants to know its names.
    expression(*written.value);
    throw;
  }
  node->type = node->annotation->type;
  // A coercion checks its sizes at run time, so even one that binds names must be evaluated. Each
  // gets a local symbol to hold its value.
  if (node->coerces && !node->annotation->untracked.empty()) {
    Substitution substitution(context_);
    for (const auto& [value, anonymous] : node->annotation->untracked) {
      Symbol* symbol = context_.symbol(SymbolKind::Local, Name(), value->span);
      substitution.bind(anonymous, context_.size_of(symbol));
      node->untracked.push_back({value, symbol});
    }
    node->demanded = substitution.apply(node->type);
  }
  node->value = expression(written.value, node->type, "this expression");
  return node;
}

Expression* Elaborator::assertion(const syntax::Assert& written) {
  auto* node = context_.node<Assert>(written.span, nullptr);
  node->condition = expression(written.condition, scalar_type(Scalar::Bool), "the assertion");
  node->value = expression(*written.value);
  node->type = node->value->type;
  return node;
}

}  // namespace raido::check
