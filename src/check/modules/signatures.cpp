// Checks module types and type declarations. A module type becomes a `Signature`, which binds a new
// symbol for each value, module and abstract type in it:
//
//     { type t  val zero : t }                  binds `t` and `zero`
//     { type t  val zero : t } with t = i32     binds only `zero`, whose type is `i32`

#include "check/modules/modules.h"
#include "check/sizes/infer_sizes.h"
#include "check/types/elaborate.h"

namespace raido::check {
namespace {

void require_used(const std::vector<Symbol*>& parameters, Type* type) {
  for (const Symbol* parameter : parameters) {
    if (parameter->kind == SymbolKind::SizeParameter && !mentions(type, parameter)) {
      fail("unused-size", parameter->span,
           fmt::format("the size `{}` does not occur in the type", parameter->name.text()));
    }
  }
}

}  // namespace

TypeDefinition* ModuleChecker::type_definition(const std::vector<syntax::TypeParameter>& parameters,
                                               const syntax::Type& written, Span name) {
  const Scope::Block block(scope_, name.to(written.span));
  Elaborator elaborator(context_, scope_);
  auto* definition = context_.make<TypeDefinition>();
  definition->span = name;
  definition->parameters = bind_type_parameters(context_, scope_, parameters);
  Annotation& annotation = *elaborator.standalone_type(written);
  if (!annotation.sizes.empty()) {
    SizeInference(context_, SizeRule::Spelling).standalone_type(annotation);
  }
  definition->type = annotation.type;
  definition->existentials = annotation.anonymous;

  definition->liftedness = annotation.anonymous.empty()
                               ? annotation.liftedness
                               : std::max(annotation.liftedness, Liftedness::SizeLifted);
  return definition;
}

const TypeDefinition* ModuleChecker::type_binding(const syntax::TypeBinding& written) {
  const auto& [name, span] = written.name;
  if (written.definition == nullptr) {
    const Scope::Block block(scope_, span);
    auto* definition = context_.make<TypeDefinition>();
    definition->span = span;
    definition->parameters = bind_type_parameters(context_, scope_, written.parameters);
    definition->declares = context_.symbol(SymbolKind::AbstractType, name, span);
    definition->liftedness = definition->declares->liftedness = written.liftedness;
    std::vector<TypeArgument> arguments;
    for (Symbol* parameter : definition->parameters) {
      arguments.push_back(parameter->kind == SymbolKind::TypeParameter
                              ? TypeArgument{context_.named_type(parameter), nullptr}
                              : TypeArgument{nullptr, context_.size_of(parameter)});
    }
    definition->type = context_.named_type(definition->declares, std::move(arguments));
    return definition;
  }
  TypeDefinition* definition = type_definition(written.parameters, *written.definition, span);
  definition->written = written.definition;
  require_used(definition->parameters, definition->type);
  if (definition->liftedness > written.liftedness) {
    const bool is_lifted = definition->liftedness == Liftedness::Lifted;
    fail("lifted-type", span,
         fmt::format("`{}` {}, so it must be declared with `type{}`", name.text(),
                     is_lifted ? "may hold a function" : "hides a size", is_lifted ? "^" : "~"));
  }
  for (const Symbol* size : definition->existentials) {
    if (!is_witnessed(definition->type, size)) {
      fail("unused-existential", size->span,
           "this anonymous size belongs to no array that a value of the type holds, so it could "
           "never be found");
    }
  }
  definition->liftedness = written.liftedness;
  return definition;
}

Term ModuleChecker::value_spec(const syntax::ValueSpec& written) {
  const TypeDefinition& definition =
      *type_definition(written.type_parameters, *written.type, written.name.span);
  if (!definition.existentials.empty()) {
    fail("anonymous-size-in-spec", definition.existentials.front()->span,
         "in a `val`, only a function's result may have an anonymous size",
         {{{},
           fmt::format("name it with a size parameter: `val {} [n] : ...`",
                       written.name.name.text())}});
  }
  Symbol* symbol = context_.symbol(SymbolKind::Global, written.name.name, written.name.span);
  symbol->has_fixed_spelling = true;  // Until `match` shows what stands behind it.
  return {symbol, context_.copy(Scheme{definition.parameters, definition.type})};
}

Signature ModuleChecker::signature(const syntax::Signature& written) {
  switch (written.kind) {
    case syntax::SignatureKind::Named:
      return instantiate(context_, scope_.signature(written.as<syntax::NamedSignature>().name));
    case syntax::SignatureKind::Parenthesised:
      return signature(*written.as<syntax::ParenthesisedSignature>().inner);
    case syntax::SignatureKind::Specs: return specs(written.as<syntax::SpecsSignature>());
    case syntax::SignatureKind::Refinement:
      return refinement(written.as<syntax::RefinedSignature>());
    case syntax::SignatureKind::Broken: throw FollowOnError();
    case syntax::SignatureKind::Functor: break;
  }
  return functor_signature(written.as<syntax::FunctorSignature>());
}

Signature ModuleChecker::specs(const syntax::SpecsSignature& written) {
  const Scope::Block block(scope_, written.span);
  auto& members = *context_.make<Environment>();
  members.is_incomplete = written.is_damaged;
  scope_.open(members);
  Signature result{{}, structure_type(context_, &members)};
  std::unordered_map<Name, Span> terms;
  std::unordered_map<Name, Span> types;
  const auto check = [&](const syntax::Spec& each) {
    if (const auto* value = each.try_as<syntax::ValueSpec>()) {
      declare_once(terms, value->name);
    } else if (const auto* type = each.try_as<syntax::TypeSpec>()) {
      declare_once(types, type->binding.name);
    } else if (const auto* inner = each.try_as<syntax::ModuleSpec>()) {
      declare_once(terms, inner->name);
    }
    spec(each, result, members);
  };
  for (const syntax::Spec* each : written.specs) {
    if (errors_.size() >= most_diagnostics || !succeeds([&] { check(*each); })) {
      members.is_incomplete = true;
    }
  }
  return result;
}

void ModuleChecker::spec(const syntax::Spec& written, Signature& result, Environment& members) {
  if (const auto* value = written.try_as<syntax::ValueSpec>()) {
    const Term term = value_spec(*value);
    note_binder(value->name, Meaning(term));
    members.terms.set(value->name.name, term);
    result.bound.push_back(term.symbol);
  } else if (const auto* type = written.try_as<syntax::TypeSpec>()) {
    const TypeDefinition* definition = type_binding(type->binding);
    note_binder(type->binding.name, Meaning(definition));
    members.types.set(type->binding.name.name, definition);
    if (definition->declares != nullptr) {
      result.bound.push_back(definition->declares);
    }
  } else if (const auto* inner = written.try_as<syntax::ModuleSpec>()) {
    const Signature nested = signature(*inner->signature);
    qualify(inner->name.name, nested.bound);
    Symbol* symbol = context_.symbol(SymbolKind::Module, inner->name.name, inner->name.span);
    const Term term{symbol, nullptr, nested.module};
    note_binder(inner->name, Meaning(term));
    members.terms.set(inner->name.name, term);
    result.bound.insert(result.bound.end(), nested.bound.begin(), nested.bound.end());
    result.bound.push_back(symbol);
  } else {
    include(written.as<syntax::IncludeSpec>(), result, members);
  }
}

void ModuleChecker::include(const syntax::IncludeSpec& written, Signature& result,
                            Environment& members) {
  const Signature included = signature(*written.signature);
  const Span span = written.signature->span;
  const Environment& more = Scope::members_of(*included.module, span);
  members.is_incomplete |= more.is_incomplete;
  for (const auto& [name, definition] : more.types) {
    const TypeDefinition* const* earlier = members.types.find(name);
    if (earlier != nullptr && (*earlier)->declares != nullptr) {
      // After `include other with t = t`, the first `t` is still the one to implement.
      const auto* alias = definition->type->try_as<NamedType>();
      if (alias != nullptr && alias->symbol == (*earlier)->declares) {
        continue;
      }
      context_.warn("shadowed-type", written.span,
                    fmt::format("this inclusion shadows the abstract type `{}`", name.text()));
    }
    members.types.set(name, definition);
  }
  for (const auto& [name, term] : more.terms) {
    members.terms.set(name, term);
  }
  result.bound.insert(result.bound.end(), included.bound.begin(), included.bound.end());
}

Signature ModuleChecker::refinement(const syntax::RefinedSignature& written) {
  Signature result = signature(*written.inner);
  const Span span = written.name.front().span.to(written.name.back().span);
  const TypeDefinition* definition = type_definition(written.parameters, *written.definition, span);
  Scope members(context_);
  members.open(Scope::members_of(*result.module, written.inner->span));
  const TypeDefinition& abstract = members.type(written.name);
  if (std::erase(result.bound, abstract.declares) == 0) {
    fail("not-abstract", span,
         fmt::format("`{}` already has a definition in this module type", span.text()));
  }
  match_type_parameters(*definition, abstract, std::string(span.text()), span);
  Substitution substitution(context_);
  substitution.define(abstract.declares, definition);
  result.module = substitute(context_, substitution, *result.module);
  return result;
}

Term ModuleChecker::bind_parameter(const syntax::Identifier& name, const Signature& signature) {
  const Term term{context_.symbol(SymbolKind::Module, name.name, name.span), nullptr,
                  signature.module};
  qualify(name.name, signature.bound);
  scope_.bind(name.name, term);
  return term;
}

Signature ModuleChecker::functor_signature(const syntax::FunctorSignature& written) {
  const Signature* parameter = context_.copy(signature(*written.parameter));
  const Scope::Block block(scope_, written.parameter->span.to(written.span));
  if (!written.parameter_name.name.empty()) {
    bind_parameter(written.parameter_name, *parameter);
  }
  const Signature* result = context_.copy(signature(*written.result));
  return {{}, context_.copy(ModuleType{nullptr, parameter, result})};
}

}  // namespace raido::check
