// Applies substitutions to module types, and lists the members that have given symbols.

#include "check/modules/module_types.h"

#include <unordered_set>
#include <utility>

namespace raido::check {
namespace {

const Scheme* substitute(Context& context, Substitution& substitution, const Scheme& scheme) {
  Type* type = substitution.apply(scheme.type);
  if (type == scheme.type) {
    return &scheme;
  }
  Scheme* result = context.copy(Scheme{scheme.parameters, type});
  // Expanding a size-lifted type leaves sizes that nothing binds. One in a function's parameter may
  // be any size, so it becomes a size parameter. One that a constant witnesses stays unknown.
  for (Symbol* size : std::exchange(substitution.hoisted, {})) {
    if (!is_witnessed(type, size)) {
      size->kind = SymbolKind::SizeParameter;
      result->parameters.push_back(size);
    }
  }
  return result;
}

const TypeDefinition* substitute(Context& context, Substitution& substitution,
                                 const TypeDefinition& definition) {
  Type* type = substitution.apply(definition.type);
  if (type == definition.type) {
    return &definition;
  }
  TypeDefinition* result = context.copy(definition);
  result->written = nullptr;
  result->type = type;
  for (Symbol* size : std::exchange(substitution.hoisted, {})) {
    result->existentials.push_back(size);
  }
  if (definition.declares != nullptr) {
    result->declares = substitution.defines(definition.declares)
                           ? nullptr
                           : substitution.apply(definition.declares);
  }
  return result;
}

const Signature* substitute(Context& context, Substitution& substitution,
                            const Signature& signature) {
  return context.copy(Signature{
      signature.bound, substitute(context, substitution, *signature.module), signature.span});
}

/// Moves each symbol of `wanted` that the module names into `members`. `path` leads to the module.
void add_members(const ModuleType& module, std::unordered_set<const Symbol*>& wanted,
                 std::vector<Name>& path, std::vector<Member>& members) {
  if (module.members == nullptr) {
    return;
  }
  for (const auto& [name, definition] : module.members->types) {
    if (wanted.erase(definition->declares) > 0) {
      members.push_back({definition->declares, path});
      members.back().path.push_back(name);
    }
  }
  for (const auto& [name, term] : module.members->terms) {
    path.push_back(name);
    if (wanted.erase(term.symbol) > 0) {
      members.push_back({term.symbol, path});
    }
    if (term.module != nullptr) {
      add_members(*term.module, wanted, path, members);
    }
    path.pop_back();
  }
}

}  // namespace

const ModuleType* structure_type(Context& context, const Environment* members) {
  return context.copy(ModuleType{.members = members});
}

const ModuleType* substitute(Context& context, Substitution& substitution,
                             const ModuleType& module) {
  if (module.members == nullptr) {
    return context.copy(ModuleType{nullptr, substitute(context, substitution, *module.parameter),
                                   substitute(context, substitution, *module.result)});
  }
  auto* members = context.make<Environment>();
  members->is_incomplete = module.members->is_incomplete;
  for (const auto& [name, definition] : module.members->types) {
    members->types.set(name, substitute(context, substitution, *definition));
  }
  for (auto [name, term] : module.members->terms) {
    term.symbol = substitution.apply(term.symbol);
    if (term.module != nullptr) {
      term.module = substitute(context, substitution, *term.module);
    } else if (!term.is_faulty) {
      term.scheme = substitute(context, substitution, *term.scheme);
    }
    members->terms.set(name, term);
  }
  for (const auto& [name, signature] : module.members->signatures) {
    members->signatures.set(name, substitute(context, substitution, *signature));
  }
  return structure_type(context, members);
}

Signature instantiate(Context& context, const Signature& signature) {
  Substitution substitution(context);
  Signature result;
  for (Symbol* symbol : signature.bound) {
    substitution.refresh(symbol);
    result.bound.push_back(substitution.apply(symbol));
  }
  result.module = substitute(context, substitution, *signature.module);
  return result;
}

std::vector<Member> find_members(const ModuleType& module, const std::vector<Symbol*>& wanted) {
  std::unordered_set<const Symbol*> remaining(wanted.begin(), wanted.end());
  std::vector<Name> path;
  std::vector<Member> members;
  add_members(module, remaining, path, members);
  return members;
}

}  // namespace raido::check
