#include "editor/scope.h"

#include <array>
#include <unordered_set>

namespace raido::editor {
namespace {

/// Values and modules share a name space.
int name_space(const check::Meaning& meaning) {
  if (meaning.type != nullptr) {
    return 1;
  }
  return meaning.signature != nullptr ? 2 : 0;
}

bool is_type_parameter(const check::TypeDefinition& definition) {
  const auto* named = definition.type->try_as<check::NamedType>();
  return named != nullptr && named->symbol->kind == check::SymbolKind::TypeParameter &&
         named->symbol->span == definition.span;
}

}  // namespace

Role role_of(const check::Meaning& meaning) {
  if (meaning.type != nullptr) {
    return is_type_parameter(*meaning.type) ? Role::TypeParameter : Role::Type;
  }
  if (meaning.signature != nullptr) {
    return Role::Signature;
  }
  if (meaning.term.module != nullptr) {
    return Role::Module;
  }
  check::Type* type = type_of(meaning.term);
  return type != nullptr && check::resolve(type)->is<check::FunctionType>() ? Role::Function
                                                                            : Role::Variable;
}

check::Type* type_of(const check::Term& value) {
  if (value.scheme != nullptr) {
    return value.scheme->type;
  }
  return value.symbol != nullptr && value.module == nullptr ? value.symbol->type : nullptr;
}

std::vector<Named> members_of(const check::Environment& environment) {
  std::vector<Named> members;
  for (const auto& [name, definition] : environment.types) {
    if (definition != nullptr) {
      members.push_back({name, check::Meaning(definition)});
    }
  }
  for (const auto& [name, term] : environment.terms) {
    members.push_back({name, check::Meaning(term)});
  }
  for (const auto& [name, signature] : environment.signatures) {
    if (signature != nullptr) {
      members.push_back({name, check::Meaning(signature)});
    }
  }
  return members;
}

std::vector<Named> scope_at(const check::Unit& unit, std::uint32_t offset) {
  std::vector<Named> visible;
  std::array<std::unordered_set<Name>, 3> seen;
  const auto add = [&](const Named& each) {
    // A module's environment also has what is declared further down.
    const Span definition = each.meaning.definition();
    const bool is_later = definition.file == unit.source.get() && definition.end >= offset;
    if (!is_later && seen[name_space(each.meaning)].insert(each.name).second) {
      visible.push_back(each);
    }
  };
  for (auto layer = unit.index.layers.rbegin(); layer != unit.index.layers.rend(); ++layer) {
    // A region starts where the last token outside it ends.
    if (!layer->region.touches(offset) || (layer->region.begin == offset && offset > 0)) {
      continue;
    }
    if (layer->environment == nullptr) {
      add({layer->name, check::Meaning(layer->term)});
      continue;
    }
    const std::vector<Named> members = members_of(*layer->environment);
    std::for_each(members.rbegin(), members.rend(), add);
  }
  return visible;
}

}  // namespace raido::editor
