#pragma once

// The types that the checker inferred, to show beside the code or to write into it.

#include "check/workspace.h"

namespace raido::editor {

struct TypeHint {
  Span name;             ///< Of the variable, or of the function whose result this is.
  std::uint32_t offset;  ///< Where the annotation would go.
  std::string type;
  bool is_result = false;
};

/// A hint for each variable and each function result in the range that has no annotation.
std::vector<TypeHint> type_hints(const check::Unit& unit, Span range);

/// The edits that write a hint into the program, with any type parameters that it needs. Sizes are
/// left out if they cannot be written there. It is empty if no annotation would check.
std::vector<Edit> annotation(const check::Workspace& workspace, const check::Unit& unit,
                             const TypeHint& hint);

}  // namespace raido::editor
