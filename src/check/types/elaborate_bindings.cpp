// The first pass, for patterns and for what binds them.

#include "check/tree/print.h"
#include "check/types/elaborate.h"
#include "check/types/literals.h"
#include "check/types/source_index.h"

namespace raido::check {
namespace {

void require_definable(Name name, Span span) {
  if (name == "&&" || name == "||") {
    fail("may-not-be-redefined", span,
         fmt::format("`{}` cannot be redefined, since no function can short-circuit", name.text()));
  }
}

/// What is left of `whole` after `part`.
Span rest_after(Span part, Span whole) {
  return {whole.file, part.end, whole.end};
}

}  // namespace

NamePattern* Elaborator::name_pattern(Name name, Span span, Type* type) {
  require_definable(name, span);
  auto* node = context_.node<NamePattern>(span, type);
  node->symbol = context_.symbol(SymbolKind::Local, name, span);
  node->symbol->type = type;
  return node;
}

Annotation* Elaborator::standalone_type(const syntax::Type& written) {
  Annotation* result = annotation(written);
  require_no_errors();
  settle(nullptr);
  return result;
}

Annotation* Elaborator::annotation(const syntax::Type& written) {
  const auto size = [&](const syntax::Expression* each) {
    return expression(each, scalar_type(Scalar::I64), "a size");
  };
  return WrittenTypes(context_, scope_, size).annotation(written);
}

Pattern* Elaborator::pattern(const syntax::Pattern& written) {
  using Kind = syntax::PatternKind;
  const Span span = written.span;
  switch (written.kind) {
    case Kind::Name:
      return name_pattern(written.as<syntax::NamePattern>().name, span, types_.fresh(span));
    case Kind::Wildcard: return context_.node<WildcardPattern>(span, types_.fresh(span));
    case Kind::Literal: {
      Literal* value = literal(written.as<syntax::LiteralPattern>().value, span);
      auto* node = context_.node<LiteralPattern>(span, value->type);
      node->value = value;
      return node;
    }
    case Kind::Parenthesised: return pattern(*written.as<syntax::ParenthesisedPattern>().inner);
    case Kind::Attributed: return pattern(*written.as<syntax::AttributedPattern>().inner);
    case Kind::Tuple:
      return record_pattern(
          numbered<syntax::RecordPattern::Field>(written.as<syntax::TuplePattern>().elements),
          span);
    case Kind::Record:
      require_distinct(names_of(written.as<syntax::RecordPattern>().fields), "field");
      return record_pattern(written.as<syntax::RecordPattern>().fields, span);
    case Kind::Constructor: {
      auto* node = context_.node<ConstructPattern>(span, nullptr);
      node->name = written.as<syntax::ConstructorPattern>().name;
      std::vector<Type*> payload;
      for (const syntax::Pattern* part : written.as<syntax::ConstructorPattern>().payload) {
        payload.push_back(node->payload.emplace_back(pattern(*part))->type);
      }
      node->type = variant_type(node->name, std::move(payload), span);
      return node;
    }
    case Kind::Ascription: break;
  }
  Annotation* declared = annotation(*written.as<syntax::AscriptionPattern>().type);
  Pattern* inner = pattern(*written.as<syntax::AscriptionPattern>().inner);
  types_.expect(declared->type, inner->type, inner->span, "this pattern");
  inner->annotations.insert(inner->annotations.begin(), declared);
  return inner;
}

Pattern* Elaborator::record_pattern(const std::vector<syntax::RecordPattern::Field>& written,
                                    Span span) {
  std::unordered_map<Name, Pattern*> parts;
  std::vector<Field> fields;
  for (const auto& [name, part] : written) {
    fields.push_back({name.name, (parts[name.name] = pattern(*part))->type});
  }
  sort_fields(fields);
  auto* node = context_.node<RecordPattern>(span, context_.record_type(fields));
  for (const Field& field : fields) {
    node->fields.push_back(parts[field.name]);
  }
  return node;
}

void Elaborator::index_unannotated(const Pattern& pattern) {
  if (!pattern.annotations.empty()) {
    return;
  }
  if (const auto* name = pattern.try_as<NamePattern>()) {
    context_.index->unannotated.push_back(name->symbol);
  }
  for (const Pattern* part : parts_of(pattern)) {
    index_unannotated(*part);
  }
}

void Elaborator::bind_among(const Pattern& pattern, std::vector<syntax::Identifier>& siblings) {
  if (context_.index != nullptr) {
    index_unannotated(pattern);
  }
  for_each_name(pattern, [&](const NamePattern& name) {
    scope_.bind(name.symbol->name, {name.symbol});
    siblings.push_back({name.symbol->name, name.span});
    locals_.push_back(name.symbol);
  });
}

void Elaborator::bind(const Pattern& pattern, std::vector<syntax::Identifier> siblings) {
  bind_among(pattern, siblings);
  if (siblings.size() > 1) {
    require_distinct(siblings, "variable");
  }
}

Type* Elaborator::type_of(const Function& function) {
  Type* type = function.result;
  for (auto next = function.parameters.rbegin(); next != function.parameters.rend(); ++next) {
    type = context_.function_type((*next)->type, type);
  }
  return type;
}

void Elaborator::function(const syntax::Function& written, Function& function, bool may_recur) {
  require_definable(written.name.name, written.name.span);
  const bool has_name = !written.name.name.empty();
  if (context_.index != nullptr && has_name) {
    context_.index->functions.push_back({&written, &function});
  }
  const Scope::Block block(scope_, function.span.to(written.body->span));
  // Recursion is monomorphic, so a recursive call instantiates no type parameter.
  Scheme* itself = may_recur ? context_.make<Scheme>() : nullptr;
  Environment* own_name = may_recur ? context_.make<Environment>() : nullptr;
  if (may_recur) {
    scope_.open(*own_name);
  }
  function.scheme.parameters = bind_type_parameters(context_, scope_, written.type_parameters);
  std::vector<syntax::Identifier> names;
  for (const Symbol* parameter : function.scheme.parameters) {
    if (parameter->kind == SymbolKind::SizeParameter) {
      names.push_back({parameter->name, parameter->span});
    }
  }
  for (const syntax::Pattern* parameter : written.parameters) {
    bind_among(*function.parameters.emplace_back(pattern(*parameter)), names);
  }
  require_distinct(names, "parameter");
  if (written.result != nullptr) {
    function.declared_result = annotation(*written.result);
    function.fresh = function.declared_result->uniqueness;
  }
  function.result =
      written.result != nullptr ? function.declared_result->type : types_.fresh(written.body->span);
  function.scheme.type = type_of(function);
  if (may_recur) {
    itself->type = function.scheme.type;
    own_name->terms.set(written.name.name, {function.symbol, itself});
  }
  function.body = expression(*written.body);
  if (!types_.unify(function.result, function.body->type)) {
    std::vector<Diagnostic::Note> notes;
    if (written.result != nullptr) {
      notes.push_back({written.result->span, "its type is declared here"});
    }
    types_.report(function.result, function.body->type, result_span(*function.body), "the result",
                  std::move(notes));
  }
}

void Elaborator::definition(const syntax::Function& written, Function& result, bool may_recur) {
  try {
    function(written, result, may_recur && !written.parameters.empty());
  } catch (const CompileError& error) {
    record_error(error);
  } catch (const FollowOnError&) {
    uses_faulty_term_ = true;
  }
  require_no_errors();
  result.is_recursive = result.symbol->is_used;
  // Mark the parameters' variables, so that `settle` warns if one of them gets a default type.
  for (const Pattern* parameter : result.parameters) {
    for_each_name(*parameter, [](const NamePattern& name) {
      name.type->as<TypeVariable>().is_parameter = true;
    });
  }
  for (Symbol* inferred : settle(result.scheme.type)) {
    result.scheme.parameters.push_back(inferred);
  }
}

void Elaborator::require_no_errors() const {
  if (!errors_.empty()) {
    throw CompileError(errors_);
  }
  if (uses_faulty_term_) {
    throw FollowOnError();
  }
}

std::vector<Symbol*> Elaborator::settle(Type* generalised) {
  std::vector<Symbol*> parameters = types_.settle(generalised);
  for (const auto& [node, written] : literals_) {
    assign_value(*node, written);
  }
  for (const Symbol* local : locals_) {
    if (!local->is_used && !local->name.text().starts_with('_')) {
      context_.warn(
          "unused-name", local->span,
          fmt::format("`{0}` is never used; if that is meant, call it `_{0}`", local->name.text()));
    }
  }
  for (const Hole* hole : holes_) {
    context_.warn("hole", hole->span,
                  fmt::format("this hole stands for {}, and fails if it is reached",
                              Printer(false).describe(hole->type)));
  }
  return parameters;
}

Expression* Elaborator::lambda(const syntax::Lambda& written) {
  auto* node = context_.node<Lambda>(written.span, nullptr);
  node->function.span = written.span;
  function(written.function, node->function, false);
  // Give each `_` a symbol, since the type that is expected of the lambda may have a size that
  // depends on a parameter which the lambda itself ignores.
  for (Pattern*& parameter : node->function.parameters) {
    if (parameter->is<WildcardPattern>()) {
      Pattern* named = name_pattern(Name(), parameter->span, parameter->type);
      named->annotations = parameter->annotations;
      parameter = named;
    }
  }
  node->type = node->function.scheme.type;
  return node;
}

Expression* Elaborator::let(const syntax::Let& written) {
  auto* node = context_.node<Let>(written.span, nullptr);
  node->value = expression(*written.value);
  const Scope::Block block(scope_, rest_after(written.value->span, written.span));
  for (const auto& [name, span] : written.sizes) {
    scope_.bind(name,
                {node->sizes.emplace_back(context_.symbol(SymbolKind::SizeParameter, name, span))});
  }
  node->pattern = pattern(*written.pattern);
  try {
    types_.expect(node->pattern->type, node->value->type, written.value->span,
                  "the value of this `let`");
  } catch (const CompileError& error) {
    record_error(error);
  }
  bind(*node->pattern, written.sizes);
  node->body = expression(*written.body);
  node->type = node->body->type;
  return node;
}

Expression* Elaborator::let_update(const syntax::LetUpdate& written) {
  const auto& [name, span] = written.name;
  auto* node = context_.node<Let>(written.span, nullptr);
  node->value = update(variable({written.name}, span), written.steps, *written.value,
                       span.to(written.value->span));
  node->pattern = name_pattern(name, span, node->value->type);
  const Scope::Block block(scope_, rest_after(written.value->span, written.span));
  bind(*node->pattern);
  node->body = expression(*written.body);
  node->type = node->body->type;
  return node;
}

Expression* Elaborator::let_function(const syntax::LetFunction& written) {
  const auto& [name, span] = written.function.name;
  auto* node = context_.node<LetFunction>(written.span, nullptr);
  node->function.span = span;
  node->function.symbol = context_.symbol(SymbolKind::Local, name, span);
  try {
    function(written.function, node->function, false);
  } catch (const CompileError& error) {
    record_error(error);
    node->function.scheme = {{}, types_.fresh(span)};
  }
  const Scope::Block block(scope_, rest_after(written.function.body->span, written.span));
  scope_.bind(name, {node->function.symbol, &node->function.scheme});
  locals_.push_back(node->function.symbol);
  node->body = expression(*written.body);
  node->type = node->body->type;
  return node;
}

Expression* Elaborator::match(const syntax::Match& written) {
  auto* node = context_.node<Match>(written.span, types_.fresh(written.span));
  node->scrutinee = expression(*written.scrutinee);
  for (const auto& [guard, body] : written.cases) {
    const Scope::Block block(scope_, guard->span.to(body->span));
    Pattern* checked = pattern(*guard);
    types_.expect(node->scrutinee->type, checked->type, guard->span, "this pattern");
    bind(*checked);
    node->cases.push_back({checked, expression(body, node->type, "like the cases before, this")});
  }
  types_.restrict(node->type, Liftedness::SizeLifted, "the result of a `match`", written.span);
  return node;
}

Expression* Elaborator::implicit_initial(const Pattern& pattern) {
  if (const auto* name = pattern.try_as<NamePattern>()) {
    return variable({{name->symbol->name, name->span}}, name->span);
  }
  if (!pattern.is<RecordPattern>()) {
    fail("missing-initial-value", pattern.span,
         "only a name can start from the variable of that name; write `loop pattern = value`");
  }
  auto* node = context_.node<Record>(pattern.span, nullptr);
  std::vector<Field> fields = pattern.type->as<RecordType>().fields;
  for (std::size_t position = 0; position < fields.size(); ++position) {
    Expression* value = implicit_initial(*parts_of(pattern)[position]);
    node->fields.push_back({fields[position].name, value});
    fields[position].type = value->type;
  }
  node->type = context_.record_type(std::move(fields));
  return node;
}

Expression* Elaborator::loop(const syntax::Loop& written) {
  auto* node = context_.node<Loop>(written.span, nullptr);
  node->form = written.form;
  node->pattern = pattern(*written.pattern);
  node->type = node->pattern->type;
  node->initial =
      written.initial != nullptr ? expression(*written.initial) : implicit_initial(*node->pattern);
  types_.expect(node->type, node->initial->type, node->initial->span, "the initial value");
  types_.restrict(node->type, Liftedness::SizeLifted, "the state of a loop", node->initial->span);
  const Span control = written.control->span;
  if (written.form != LoopForm::While) {
    node->element = pattern(*written.element);
    Type* element = node->element->type;
    if (written.form == LoopForm::ForBelow) {
      types_.expect(types_.fresh(control, {signed_types}), element, control, "the counter");
      node->control = expression(written.control, element, "the bound of a loop");
    } else {
      types_.restrict(element, Liftedness::Unlifted, "an array", control);
      node->control = expression(written.control, unsized_array(element), "what a loop goes over");
    }
  }
  const Span header = written.form == LoopForm::While ? node->initial->span : control;
  const Scope::Block block(scope_, rest_after(header, written.span));
  bind(*node->pattern);
  if (written.form == LoopForm::While) {
    node->control = expression(written.control, scalar_type(Scalar::Bool), "the condition");
  } else {
    bind(*node->element);
  }
  node->body = expression(*written.body);
  if (!types_.unify(node->type, node->body->type)) {
    types_.report(node->type, node->body->type, result_span(*node->body), "the body of this loop",
                  {{written.pattern->span, "it gives the next value of this pattern"}});
  }
  return node;
}

}  // namespace raido::check
