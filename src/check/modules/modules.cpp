// Checks declarations and module expressions.

#include "check/modules/modules.h"

#include <utility>

#include "check/modules/definitions.h"
#include "check/types/source_index.h"
#include "support/temporarily.h"

namespace raido::check {
namespace {

/// The kind and the name that a declaration has or was meant to have.
std::pair<syntax::DeclarationKind, Name> declared_by(const syntax::Declaration& written) {
  using Kind = syntax::DeclarationKind;
  switch (written.kind) {
    case Kind::Value:
      return {Kind::Value, written.as<syntax::ValueDeclaration>().function.name.name};
    case Kind::Type: return {Kind::Type, written.as<syntax::TypeDeclaration>().binding.name.name};
    case Kind::Module: return {Kind::Module, written.as<syntax::ModuleDeclaration>().name.name};
    case Kind::Signature:
      return {Kind::Signature, written.as<syntax::SignatureDeclaration>().name.name};
    case Kind::Open:
    case Kind::Import: return {Kind::Open, Name()};
    case Kind::Broken: break;
  }
  const auto& broken = written.as<syntax::BrokenDeclaration>();
  return {broken.meant, broken.name.name};
}

}  // namespace

void declare_once(std::unordered_map<Name, Span>& seen, const syntax::Identifier& name) {
  if (const auto [first, is_new] = seen.try_emplace(name.name, name.span); !is_new) {
    fail("duplicate-definition", name.span,
         fmt::format("`{}` is already defined in this module", name.name.text()),
         {{first->second, "the first definition is here"}});
  }
}

void qualify(Name module, std::span<Symbol* const> symbols) {
  for (Symbol* symbol : symbols) {
    if (symbol->kind == SymbolKind::AbstractType) {
      symbol->name = Name(module.str() + "." + symbol->name.str());
    }
  }
}

CheckedModule ModuleChecker::file(const syntax::File& written, Span span) {
  return structure(written.declarations, span, true);
}

bool ModuleChecker::succeeds(const std::function<void()>& work) {
  try {
    work();
    return true;
  } catch (const CompileError& error) {
    errors_.insert(errors_.end(), error.diagnostics().begin(), error.diagnostics().end());
  } catch (const FollowOnError&) {
    // Its cause is among the errors.
  }
  return false;
}

void ModuleChecker::mark_faulty(const syntax::Declaration& written, Builder& builder) {
  const auto [kind, name] = declared_by(written);
  builder.exported.is_incomplete = true;
  if (kind == syntax::DeclarationKind::Open) {
    builder.visible->is_incomplete = true;
  } else if (kind == syntax::DeclarationKind::Type) {
    builder.visible->types.set(name, nullptr);
  } else if (kind == syntax::DeclarationKind::Signature) {
    builder.visible->signatures.set(name, nullptr);
  } else if (!name.empty()) {
    builder.visible->terms.set(name, {.is_faulty = true});
  }
}

void ModuleChecker::note_binder(const syntax::Identifier& name, const Meaning& meaning) {
  if (context_.index != nullptr) {
    context_.index->add_binder(name, meaning);
  }
}

CheckedModule ModuleChecker::structure(const std::vector<const syntax::Declaration*>& declarations,
                                       Span span, bool is_file) {
  const Scope::Block block(scope_, span);
  Builder builder{*context_.make<Structure>(), *context_.make<Environment>(),
                  context_.make<Environment>(), is_file};
  builder.code.span = span;
  scope_.open(*builder.visible);
  for (const syntax::Declaration* written : declarations) {
    const std::size_t earlier = errors_.size();
    if (earlier >= most_diagnostics || !succeeds([&] { declaration(*written, builder); })) {
      mark_faulty(*written, builder);
    }
    // What the parser guessed may have errors that the user never made.
    if (written->is_damaged && !written->is<syntax::ModuleDeclaration>()) {
      errors_.resize(earlier);
      builder.exported.is_incomplete = true;
    }
  }
  for (const auto& [name, term] : builder.exported.terms) {
    builder.code.exports.push_back({name, term.symbol});
  }
  for (const auto& [name, definition] : builder.exported.types) {
    builder.code.types.push_back({name, definition});
  }
  return {&builder.code, structure_type(context_, &builder.exported)};
}

void ModuleChecker::declaration(const syntax::Declaration& written, Builder& builder) {
  const auto define = [&](auto Environment::* table, const syntax::Identifier& name, auto meaning) {
    note_binder(name, Meaning(meaning));
    (builder.visible->*table).set(name.name, meaning);
    if (!written.is_local) {
      (builder.exported.*table).set(name.name, meaning);
    }
  };
  if (const auto* function = written.try_as<syntax::ValueDeclaration>()) {
    declare_once(builder.terms, function->function.name);
    define(&Environment::terms, function->function.name, value(*function, builder));
  } else if (const auto* type = written.try_as<syntax::TypeDeclaration>()) {
    declare_once(builder.types, type->binding.name);
    define(&Environment::types, type->binding.name, type_binding(type->binding));
  } else if (const auto* inner = written.try_as<syntax::ModuleDeclaration>()) {
    declare_once(builder.terms, inner->name);
    define(&Environment::terms, inner->name, module_binding(*inner, builder));
  } else if (const auto* named = written.try_as<syntax::SignatureDeclaration>()) {
    declare_once(builder.signatures, named->name);
    Signature* checked = context_.copy(signature(*named->signature));
    checked->span = named->name.span;
    define(&Environment::signatures, named->name, checked);
  } else if (const auto* opened = written.try_as<syntax::OpenDeclaration>()) {
    open(*opened->module, !written.is_local, builder);
  } else if (const auto* imported = written.try_as<syntax::ImportDeclaration>()) {
    open(*imported->module, false, builder);
  } else {
    throw FollowOnError();
  }
}

Term ModuleChecker::value(const syntax::ValueDeclaration& written, Builder& builder) {
  const auto& [name, span] = written.function.name;
  if (written.is_entry && !builder.is_file) {
    errors_.push_back(
        {"nested-entry-point",
         span,
         "an entry point must be at the top level of its file",
         {{{}, "define it here with `def`, and add an `entry` outside that calls it"}}});
  }
  auto* function = context_.make<Function>();
  function->symbol = generated_.emplace_back(context_.symbol(SymbolKind::Global, name, span));
  function->span = span;
  function->attributes = written.attributes;
  const bool is_sound =
      succeeds([&] { check_definition(context_, scope_, written.function, *function); });
  if (!is_sound || written.is_damaged) {
    const Scheme* stated = stated_scheme(context_, scope_, written.function);
    return {.symbol = function->symbol,
            .scheme = stated != nullptr ? stated : &function->scheme,
            .is_faulty = stated == nullptr};
  }
  if (function->parameters.empty()) {
    generated_.insert(generated_.end(), function->existentials.begin(),
                      function->existentials.end());
  }
  builder.code.declarations.push_back({function, nullptr, function->symbol});
  if (builder.is_file) {
    definitions_.emplace_back(&written, function);
  }
  return {function->symbol, &function->scheme};
}

Term ModuleChecker::module_binding(const syntax::ModuleDeclaration& written, Builder& builder) {
  const std::size_t first = generated_.size();
  const CheckedModule checked = functor(written.function, 0, written.name.span);
  qualify(written.name.name, std::span(generated_).subspan(first));
  Symbol* symbol = context_.symbol(SymbolKind::Module, written.name.name, written.name.span);
  generated_.push_back(symbol);
  builder.code.declarations.push_back({nullptr, checked.code, symbol});
  return {symbol, nullptr, checked.type};
}

void ModuleChecker::open(const syntax::Module& written, bool is_exported, Builder& builder) {
  const CheckedModule opened = module(written);
  const Environment& members = Scope::members_of(*opened.type, written.span);
  if (context_.index != nullptr) {
    context_.index->openings.push_back({written.span, &members});
  }
  if (!opened.code->is<ModuleReference>()) {
    builder.code.declarations.push_back({nullptr, opened.code, nullptr});
  }
  if (is_exported) {
    builder.exported.include(members);
  }
  builder.visible->include(members);
}

CheckedModule ModuleChecker::module(const syntax::Module& written) {
  switch (written.kind) {
    case syntax::ModuleKind::Named:
      return reference(scope_.module(written.as<syntax::NamedModule>().name), written.span);
    case syntax::ModuleKind::Parenthesised:
      return module(*written.as<syntax::ParenthesisedModule>().inner);
    case syntax::ModuleKind::Import:
      return reference(importer_(written.as<syntax::ImportModule>()), written.span);
    case syntax::ModuleKind::Structure:
      return structure(written.as<syntax::StructureModule>().declarations, written.span, false);
    case syntax::ModuleKind::Ascription: {
      const auto& ascribed = written.as<syntax::AscribedModule>();
      return ascription(*ascribed.inner, *ascribed.signature, written.span);
    }
    case syntax::ModuleKind::Functor:
      return functor(written.as<syntax::FunctorModule>().function, 0, written.span);
    case syntax::ModuleKind::Broken: throw FollowOnError();
    case syntax::ModuleKind::Application: break;
  }
  return application(written.as<syntax::AppliedModule>());
}

CheckedModule ModuleChecker::reference(const Term& term, Span span) {
  if (term.symbol->kind == SymbolKind::Intrinsic) {
    fail("intrinsics-as-module", span,
         "`intrinsics` can only qualify a name; it cannot be opened, renamed or passed");
  }
  auto* node = context_.make<ModuleReference>();
  node->span = span;
  node->symbol = term.symbol;
  return {node, term.module};
}

CheckedModule ModuleChecker::ascription(const syntax::Module& body,
                                        const syntax::Signature& written, Span span) {
  // If the module has an error or does not match, its users can still go by the module type.
  CheckedModule inner{};
  const bool is_sound = succeeds([&] { inner = module(body); });
  const Signature wanted = signature(written);
  Substitution realisation(context_);
  if (is_sound) {
    succeeds([&] { match(context_, *inner.type, wanted, span, realisation); });
  }
  auto* node = context_.make<ModuleAscription>();
  node->span = span;
  node->inner = inner.code;
  node->members = find_members(*wanted.module, wanted.bound);
  generated_.insert(generated_.end(), wanted.bound.begin(), wanted.bound.end());
  return {node, wanted.module};
}

CheckedModule ModuleChecker::functor(const syntax::ModuleFunction& written,
                                     std::size_t first_parameter, Span span) {
  if (first_parameter == written.parameters.size()) {
    return written.signature != nullptr ? ascription(*written.body, *written.signature, span)
                                        : module(*written.body);
  }
  const syntax::ModuleParameter& parameter = written.parameters[first_parameter];
  const Signature* wanted = context_.copy(signature(*parameter.signature));
  const Scope::Block block(scope_, parameter.signature->span.to(written.body->span));
  auto* node = context_.make<Functor>();
  node->span = span;
  node->parameter = bind_parameter(parameter.name, *wanted).symbol;
  node->members = find_members(*wanted->module, wanted->bound);
  const Temporarily inside(generated_, {});
  const CheckedModule body = functor(written, first_parameter + 1, span);
  node->body = body.code;
  const Signature result{generated_, body.type};
  return {node, context_.copy(ModuleType{nullptr, wanted, context_.copy(result)})};
}

CheckedModule ModuleChecker::application(const syntax::AppliedModule& written) {
  const CheckedModule applied = module(*written.functor);
  if (applied.type->members != nullptr) {
    fail("not-parametric", written.functor->span,
         "this module is not parametric, but it is given an argument");
  }
  const CheckedModule argument = module(*written.argument);
  Substitution substitution(context_);
  match(context_, *argument.type, *applied.type->parameter, written.argument->span, substitution);
  // Each application gets its own copies of the symbols that the functor's body binds, so that two
  // applications give distinct abstract types.
  for (const Symbol* symbol : applied.type->result->bound) {
    substitution.refresh(symbol);
  }
  const ModuleType* type = substitute(context_, substitution, *applied.type->result->module);

  auto* node = context_.make<Application>();
  node->span = written.span;
  node->functor = applied.code;
  node->argument = argument.code;
  std::vector<Symbol*> fresh;
  for (const auto& [original, copy] : substitution.copies) {
    fresh.push_back(copy);
  }
  node->members = find_members(*type, fresh);
  // A copy that the result's type mentions but does not export has no path, so it is recorded as a
  // renaming of the original.
  std::unordered_set<const Symbol*> named;
  for (const Member& member : node->members) {
    named.insert(member.symbol);
  }
  for (const auto& [original, copy] : substitution.copies) {
    if (!named.contains(copy)) {
      node->members.push_back({copy, {}, original});
    }
  }
  generated_.insert(generated_.end(), fresh.begin(), fresh.end());
  return {node, type};
}

}  // namespace raido::check
