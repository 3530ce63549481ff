// Checks declarations and module expressions, and runs the checker's phases on each definition (see
// `check_definition`).

#include "check/modules/modules.h"

#include <utility>

#include "check/consumption/consumption.h"
#include "check/rules/rules.h"
#include "check/sizes/infer_sizes.h"
#include "check/types/elaborate.h"

namespace raido::check {
namespace {

/// Runs the two passes of inference. They try first to let a replaced field, as in
/// `r with rows = []`, keep the sizes that it had. If that is ill-typed they run again, and let the
/// field take the sizes that its uses want.
void infer_types(Context& context, Scope& scope, const syntax::Function& written,
                 Function& function, bool may_recur, SizeRule rule) {
  const Function blank = function;
  const std::size_t warnings = context.warnings.size();
  Elaborator(context, scope).definition(written, function, may_recur);
  SizeInference inference(context, rule);
  try {
    inference.definition(function);
  } catch (const CompileError& first) {
    if (!inference.has_replaced_sized_field()) {
      throw;
    }
    function = blank;
    context.warnings.resize(warnings);
    Elaborator(context, scope).definition(written, function, may_recur);
    try {
      SizeInference(context, rule, SizeInference::FieldSizes::FromUse).definition(function);
    } catch (const CompileError& second) {
      // The reading that got further is more likely the one that was meant.
      const bool is_further =
          second.diagnostics().front().span.begin > first.diagnostics().front().span.begin;
      throw CompileError(is_further ? second.diagnostics() : first.diagnostics());
    }
  }
}

/// Runs every phase on one definition.
void check_definition(Context& context, Scope& scope, const syntax::Function& written,
                      Function& function, bool may_recur, SizeRule rule) {
  const std::uint32_t start = context.tick();
  infer_types(context, scope, written, function, may_recur, rule);
  check_exhaustiveness(function);
  check_recursion(function);
  check_causality(function, start);
  check_consumption(context, function);
  warn_of_deprecations(context, function);
}

/// Checks a definition with its own name in scope. Libraries that predate recursion use that name
/// for the definition that it shadows, as in `def (+) a b = {x = a.x + b.x}`. So if the recursive
/// reading has an error and there is such a definition, this checks the other reading.
void check_recursive_or_shadowing(Context& context, Scope& scope, const syntax::Function& written,
                                  Function& function, SizeRule rule) {
  const Function blank = function;
  const std::size_t warnings = context.warnings.size();
  try {
    check_definition(context, scope, written, function, true, rule);
  } catch (const CompileError&) {
    if (!function.symbol->is_used || !scope.has_term(written.name.name)) {
      throw;
    }
    function = blank;
    function.symbol->is_used = false;
    context.warnings.resize(warnings);
    check_definition(context, scope, written, function, false, rule);
  }
}

/// Checks a definition by Futhark's rule for sizes, and uses arithmetic only if that fails.
/// Arithmetic makes some inferred types more precise, which could change the meaning of a
/// definition that did not need it, or break its users.
void check_by_either_rule(Context& context, Scope& scope, const syntax::Function& written,
                          Function& function) {
  const Function blank = function;
  const std::size_t warnings = context.warnings.size();
  try {
    check_recursive_or_shadowing(context, scope, written, function, SizeRule::Spelling);
  } catch (const CompileError&) {
    if (context.is_strict) {
      throw;
    }
    function = blank;
    function.symbol->is_used = false;
    context.warnings.resize(warnings);
    check_recursive_or_shadowing(context, scope, written, function, SizeRule::Arithmetic);
  }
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

CheckedModule ModuleChecker::file(const syntax::File& written) {
  const CheckedModule checked = structure(written.declarations, {}, true);
  if (has_faulty_declaration_) {
    throw FollowOnError();
  }
  return checked;
}

void ModuleChecker::top_level_declaration(const syntax::Declaration& written, Builder& builder) {
  // Without the names that a faulty `open` or `import` would bring, the rest of the file would make
  // no sense, so such an error ends the file.
  if (written.is<syntax::OpenDeclaration>() || written.is<syntax::ImportDeclaration>()) {
    return declaration(written, builder);
  }
  try {
    return declaration(written, builder);
  } catch (const CompileError& error) {
    errors_.insert(errors_.end(), error.diagnostics().begin(), error.diagnostics().end());
  } catch (const FollowOnError&) {
    // Its cause is among the errors.
  }
  has_faulty_declaration_ = true;
  if (const auto* type = written.try_as<syntax::TypeDeclaration>()) {
    builder.visible->types.set(type->binding.name.name, nullptr);
  } else if (const auto* named = written.try_as<syntax::SignatureDeclaration>()) {
    builder.visible->signatures.set(named->name.name, nullptr);
  } else {
    builder.visible->terms.set(written.is<syntax::ModuleDeclaration>()
                                   ? written.as<syntax::ModuleDeclaration>().name.name
                                   : written.as<syntax::ValueDeclaration>().function.name.name,
                               {.is_faulty = true});
  }
}

CheckedModule ModuleChecker::structure(const std::vector<const syntax::Declaration*>& declarations,
                                       Span span, bool is_file) {
  const Scope::Block block(scope_);
  Builder builder{*context_.make<Structure>(), *context_.make<Environment>(),
                  context_.make<Environment>(), is_file};
  builder.code.span = span;
  scope_.open(*builder.visible);
  for (const syntax::Declaration* written : declarations) {
    if (errors_.size() >= most_diagnostics) {
      throw FollowOnError();
    }
    is_file ? top_level_declaration(*written, builder) : declaration(*written, builder);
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
  const auto define = [&](auto Environment::* table, Name name, auto meaning) {
    (builder.visible->*table).set(name, meaning);
    if (!written.is_local) {
      (builder.exported.*table).set(name, meaning);
    }
  };
  if (const auto* function = written.try_as<syntax::ValueDeclaration>()) {
    declare_once(builder.terms, function->function.name);
    define(&Environment::terms, function->function.name.name, value(*function, builder));
  } else if (const auto* type = written.try_as<syntax::TypeDeclaration>()) {
    declare_once(builder.types, type->binding.name);
    define(&Environment::types, type->binding.name.name, type_binding(type->binding));
  } else if (const auto* inner = written.try_as<syntax::ModuleDeclaration>()) {
    declare_once(builder.terms, inner->name);
    define(&Environment::terms, inner->name.name, module_binding(*inner, builder));
  } else if (const auto* named = written.try_as<syntax::SignatureDeclaration>()) {
    declare_once(builder.signatures, named->name);
    define(&Environment::signatures, named->name.name, context_.copy(signature(*named->signature)));
  } else if (const auto* opened = written.try_as<syntax::OpenDeclaration>()) {
    open(*opened->module, !written.is_local, builder);
  } else {
    open(*written.as<syntax::ImportDeclaration>().module, false, builder);
  }
}

Term ModuleChecker::value(const syntax::ValueDeclaration& written, Builder& builder) {
  const auto& [name, span] = written.function.name;
  if (written.is_entry && !builder.is_file) {
    fail("nested-entry-point", span, "an entry point must be at the top level of its file",
         {{{}, "define it here with `def`, and add an `entry` outside that calls it"}});
  }
  auto* function = context_.make<Function>();
  function->symbol = generated_.emplace_back(context_.symbol(SymbolKind::Global, name, span));
  function->span = span;
  function->attributes = written.attributes;
  try {
    check_by_either_rule(context_, scope_, written.function, *function);
  } catch (const CompileError& error) {
    errors_.insert(errors_.end(), error.diagnostics().begin(), error.diagnostics().end());
    return {.symbol = function->symbol, .is_faulty = true};
  } catch (const FollowOnError&) {
    return {.symbol = function->symbol, .is_faulty = true};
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
  const Environment& members =
      Scope::members_of(*opened.type, {Name(written.span.text()), written.span});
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
      return ascription(module(*ascribed.inner), *ascribed.signature, written.span);
    }
    case syntax::ModuleKind::Functor:
      return functor(written.as<syntax::FunctorModule>().function, 0, written.span);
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

CheckedModule ModuleChecker::ascription(CheckedModule inner, const syntax::Signature& written,
                                        Span span) {
  const Signature wanted = signature(written);
  Substitution realisation(context_);
  match(context_, *inner.type, wanted, span, realisation);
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
    const CheckedModule body = module(*written.body);
    return written.signature != nullptr ? ascription(body, *written.signature, span) : body;
  }
  const syntax::ModuleParameter& parameter = written.parameters[first_parameter];
  const Signature* wanted = context_.copy(signature(*parameter.signature));
  const Scope::Block block(scope_);
  auto* node = context_.make<Functor>();
  node->span = span;
  node->parameter = bind_parameter(parameter.name, *wanted).symbol;
  node->members = find_members(*wanted->module, wanted->bound);
  std::vector<Symbol*> outer = std::exchange(generated_, {});
  const CheckedModule body = functor(written, first_parameter + 1, span);
  node->body = body.code;
  const Signature result{std::exchange(generated_, std::move(outer)), body.type};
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
