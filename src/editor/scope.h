#pragma once

// The names that can be used at a place in a file.

#include "check/unit.h"

namespace raido::editor {

struct Named {
  Name name;
  check::Meaning meaning;
};

/// What sort of thing a name refers to. Editors choose icons and colours by it.
enum class Role : std::uint8_t {
  Variable,
  Function,
  Module,
  Type,
  TypeParameter,
  Signature,
  Field,
  Constructor,
  Keyword,
  File,
  Folder,
};

Role role_of(const check::Meaning& meaning);

/// The type of a value, before its parameters are instantiated; null if it is not known.
check::Type* type_of(const check::Term& value);

/// All three name spaces of a module.
std::vector<Named> members_of(const check::Environment& environment);

/// What is in scope for the token that ends at `offset`, the innermost first, without what is
/// shadowed.
std::vector<Named> scope_at(const check::Unit& unit, std::uint32_t offset);

}  // namespace raido::editor
