#pragma once

#include <optional>

#include "check/unit.h"

namespace raido::editor {

/// A call that is being written.
struct Call {
  std::string signature;  ///< `take : (i: i64) -> (x: [n]t) -> [i]t`
  /// Where each parameter starts and ends in `signature`, in bytes.
  std::vector<std::pair<std::uint32_t, std::uint32_t>> parameters;
  std::size_t current = 0;    ///< The parameter whose argument the cursor is at.
  std::string documentation;  ///< The text of the function's doc comment.
};

/// The innermost call that has a cursor at `offset` among its arguments.
std::optional<Call> call_at(const check::Unit& unit, std::uint32_t offset);

}  // namespace raido::editor
