// The second pass, for functions: their existential results and their size parameters.

#include "check/sizes/finalise.h"
#include "check/sizes/infer_sizes.h"
#include "check/tree/print.h"
#include "check/tree/substitution.h"

namespace raido::check {
namespace {

/// The names inside parameters such as `(n, xs)`. A function's type can name a parameter only as a
/// whole, so it may not mention these.
std::vector<Symbol*> hidden_names(const Function& function) {
  std::vector<Symbol*> hidden;
  for (const Pattern* parameter : function.parameters) {
    if (!parameter->is<NamePattern>()) {
      for_each_name(*parameter, [&](const NamePattern& name) { hidden.push_back(name.symbol); });
    }
  }
  return hidden;
}

/// Fails if the type mentions one of the `hidden_names`.
void require_accessible(Type* type, const std::vector<Symbol*>& hidden, Span span) {
  for (const Symbol* name :
       free_symbols(type, [&](auto* each) { return contains(hidden, each); })) {
    fail("inaccessible-size", span,
         fmt::format("this has the type {}, but a caller cannot refer to `{}`",
                     Printer().describe(type), name->name.text()),
         {{name->span, "it is only a part of a parameter; make it a parameter of its own"}});
  }
}

[[noreturn]] void fail_unknown_in_parameter(const Symbol& size, Span span) {
  fail("unknown-size-in-parameter", span,
       "a parameter here needs a size that no caller can know, so nothing could be passed for it",
       {{size.span, "the size is known only once this has been evaluated"},
        {{}, "if the two sizes should be equal, `:>` or `sized` checks that at run time"}});
}

}  // namespace

void SizeInference::definition(Function& checked) {
  definition_ = &checked;
  try {
    function(checked);
  } catch (const CompileError&) {
    // A mismatch that was postponed comes earlier, and may be the cause.
    sizes_.check_postponed(false);
    throw;
  }
  sizes_.check_postponed(true);
  if (checked.parameters.empty() && !checked.existentials.empty() &&
      !checked.scheme.parameters.empty()) {
    Printer printer;
    const std::string type = printer.describe(checked.result);
    fail("polymorphic-unknown-size", checked.span,
         fmt::format("this constant is polymorphic, so its type {} cannot have an unknown size",
                     type),
         printer.notes());
  }
  finalise(context_, sizes_, checked, recursive_scheme_);
}

void SizeInference::standalone_type(Annotation& annotation) {
  for (Expression* size : annotation.sizes) {
    infer(*size);
  }
  sizes_.check_postponed(true);
  finalise(context_, sizes_, annotation);
}

Type* SizeInference::type_of(const Function& function, Type* result,
                             std::vector<Symbol*> existentials) {
  for (auto next = function.parameters.rbegin(); next != function.parameters.rend(); ++next) {
    FunctionType* arrow = context_.function_type((*next)->type, result);
    const auto* name = (*next)->try_as<NamePattern>();
    arrow->name = name != nullptr ? name->symbol : nullptr;
    arrow->consumes = is_consuming(**next);
    if (next == function.parameters.rbegin()) {
      arrow->existentials.swap(existentials);
      arrow->fresh = function.fresh;
      arrow->awaits_fresh = function.declared_result == nullptr;
    }
    result = arrow;
  }
  return result;
}

void SizeInference::prepare_recursion(Function& function) {
  const std::uint32_t start = context_.tick();
  Substitution substitution(context_);
  const auto unknown = [&] {
    return context_.size_of(context_.invent_size(SymbolKind::UnknownSize, function.span,
                                                 "the result of this function"));
  };
  Type* result = function.result;
  if (function.declared_result != nullptr) {
    for (const Symbol* size : function.declared_result->anonymous) {
      substitution.bind(size, unknown());
    }
  } else {
    substitution.size_rule = [&](Size) { return unknown(); };
  }
  result = substitution.apply(result);
  recursive_scheme_ = context_.make<Scheme>();
  recursive_scheme_->type = type_of(function, result, unknown_since(result, start));
  recursive_scheme_->parameters = function.scheme.parameters;
  std::erase_if(recursive_scheme_->parameters,
                [](const Symbol* symbol) { return symbol->kind == SymbolKind::TypeParameter; });
}

void SizeInference::function(Function& function) {
  const std::uint32_t start = context_.tick();
  const std::vector<Symbol*> written = function.scheme.parameters;
  for (Symbol* parameter : written) {
    parameter->level = context_.tick();
  }
  for (Pattern* parameter : function.parameters) {
    pattern(*parameter, nullptr);
    bind(*parameter);
  }
  const std::vector<Symbol*> hidden = hidden_names(function);
  Annotation* declared = function.declared_result;
  if (declared != nullptr) {
    prepare(*declared);
    if (function.symbol != nullptr) {
      require_accessible(declared->type, hidden, declared->written->span);
    }
  }
  if (function.is_recursive) {
    prepare_recursion(function);
  }
  function.result = infer(*function.body);
  if (declared != nullptr) {
    sizes_.expect({declared->type,
                   function.result,
                   result_span(*function.body),
                   [] { return "the result"; },
                   {{declared->written->span, "its type is declared here"}}});
    function.result = declared->type;
  }
  for (const Pattern* parameter : function.parameters) {
    require_accessible(parameter->type, hidden, parameter->span);
    for (const Symbol* size : unknown_since(parameter->type, start)) {
      fail_unknown_in_parameter(*size, parameter->span);
    }
    for_each_name(*parameter,
                  [&](const NamePattern& name) { name.symbol->scope_end = context_.tick(); });
  }
  close_result(function, hidden, start);
  function.scheme.type = type_of(function, function.result, function.existentials);
  for (const Symbol* size : written) {
    if (size->kind == SymbolKind::SizeParameter && !mentions(function.scheme.type, size)) {
      fail("unused-size", size->span,
           fmt::format("`{}` is not the size of any parameter or of the result, so it has no value",
                       size->name.text()));
    }
  }
  if (function.symbol != nullptr) {
    generalise(function, start);
  }
}

Type* SizeInference::lambda(Lambda& lambda) {
  Function& checked = lambda.function;
  function(checked);
  // A section such as ``(`f` y)`` consumes its argument if `f` does.
  const auto* call = lambda.is_section ? checked.body->try_as<Apply>() : nullptr;
  if (call != nullptr && resolve(call->function->type)->as<FunctionType>().consumes) {
    Pattern& parameter = *checked.parameters.front();
    parameter.annotations = {
        context_.copy(Annotation{nullptr, parameter.type, Context::wholly_unique()})};
    checked.scheme.type->as<FunctionType>().consumes = true;
  }
  return checked.scheme.type;
}

void SizeInference::close_result(Function& function, const std::vector<Symbol*>& hidden,
                                 std::uint32_t start) {
  function.result = leave_scope(function.result, start, hidden, function.body->span);
  for (Symbol* size : unknown_since(function.result, start)) {
    bool is_in_parameter = false;
    for_each_free_symbol(function.result, [&](const Symbol* symbol, Place place) {
      is_in_parameter |= symbol == size && place.is_in_parameter;
    });
    if (!is_witnessed(function.result, size)) {
      if (is_in_parameter) {
        fail_unknown_in_parameter(*size, result_span(*function.body));
      }
      function.result = bind_further_in(function.result, size);
    }
    if (mentions(function.result, size)) {
      function.existentials.push_back(size);
    }
  }
}

Type* SizeInference::bind_further_in(Type* type, Symbol* size) {
  type = resolve(type);
  if (!mentions(type, size)) {
    return type;
  }
  if (const auto* arrow = type->try_as<FunctionType>()) {
    FunctionType* result = context_.copy(*arrow);
    if (is_witnessed(arrow->result, size)) {
      result->existentials.push_back(size);
    } else {
      result->result = bind_further_in(arrow->result, size);
    }
    return result;
  }
  if (const auto* record = type->try_as<RecordType>()) {
    std::vector<Field> fields = record->fields;
    for (Field& field : fields) {
      field.type = bind_further_in(field.type, size);
    }
    return context_.record_type(std::move(fields));
  }
  return type;
}

void SizeInference::abstract_over_results(Function& function, Type* type, std::uint32_t start) {
  type = resolve(type);
  auto* variable = type->try_as<TypeVariable>();
  if (variable == nullptr || variable->solution != nullptr) {
    return for_each_part(type, [&](Type* part) { abstract_over_results(function, part, start); });
  }
  if (variable->level > start && variable->constraint.limit == Liftedness::Lifted &&
      !holds_function(variable->skeleton)) {
    Symbol* parameter = context_.symbol(SymbolKind::TypeParameter, Name("result"), variable->span);
    parameter->liftedness = Liftedness::SizeLifted;
    parameter->type = variable->skeleton;
    variable->solution = context_.named_type(parameter);
    function.scheme.parameters.push_back(parameter);
  }
}

void SizeInference::generalise(Function& function, std::uint32_t start) {
  if (&function != definition_) {
    abstract_over_results(function, function.scheme.type, start);
  }
  // A local function's open function types are left for its uses to settle.
  sizes_.expose_all(function.scheme.type, [&](const TypeVariable& variable) {
    return variable.level > start &&
           (&function == definition_ || !variable.skeleton->is<FunctionType>());
  });
  const auto is_own = [&](const Symbol* symbol) {
    return symbol->kind == SymbolKind::SizeVariable && symbol->level > start;
  };
  for (Symbol* size : free_symbols(function.scheme.type, is_own)) {
    size->kind = SymbolKind::SizeParameter;
    function.scheme.parameters.push_back(size);
  }
}

}  // namespace raido::check
