#pragma once

// Reads from the checked tree what the source binds, and what is in scope at a place.

#include <vector>

#include "lower/value.h"

namespace raido::debug {

/// Something that is bound inside a top-level definition.
struct Local {
  const check::Symbol* symbol;
  check::Type* type;  ///< Null for a size or a type parameter.
};

struct Scope {
  /// Those that can be named at the place, in the order of their binding.
  std::vector<Local> locals;
  /// The largest expression around the place that sees all of them. It is the body of something,
  /// so a `let` may be written in front of it.
  const check::Expression* body;
};

Scope scope_at(const check::Function& definition, Span place);

/// All that a definition binds, named or not, in an order that depends only on its structure. A
/// local function called `omitted` is left out with all that is in it, and is given separately.
struct Binders {
  std::vector<Local> locals;
  const check::Function* omitted = nullptr;
};

Binders binders_of(const check::Function& definition, std::string_view omitted);

/// Among the definitions of a module's frame, the one whose body has this offset of this file.
const check::Function& definition_at(const lower::Frame& module, const std::string& path,
                                     std::uint32_t offset);

}  // namespace raido::debug
