#pragma once

#include <optional>

#include "check/unit.h"

namespace raido::editor {

struct Hover {
  Span span;
  /// The declaration, with the type that it has at this place.
  std::string code;
  /// For a use of a polymorphic value, its declaration in general.
  std::string general_code;
  std::string documentation;  ///< The text of its doc comment.
  Span definition;            ///< May be empty.
  std::string type;           ///< Of a value or a field, at this place.
};

/// Describes the name, the field or the import that a cursor at `offset` touches.
std::optional<Hover> hover(const check::Unit& unit, std::uint32_t offset);

/// The import that a cursor at `offset` touches, if its file was found; otherwise null.
const check::Unit::Import* import_at(const check::Unit& unit, std::uint32_t offset);

}  // namespace raido::editor
