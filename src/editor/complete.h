#pragma once

#include "editor/scope.h"

namespace raido::editor {

struct Completion {
  std::string text;
  Role role;
  std::string detail;         ///< Its type, where it has one.
  std::string documentation;  ///< The text of its doc comment.
};

struct Completions {
  Span replaced;                  ///< What has been typed of the word.
  std::vector<Completion> items;  ///< The nearest in scope first.
  bool is_cut_short = false;      ///< More match, so a longer word may give others.
};

/// What could be written at a cursor: a name or a keyword, a member or a field after a dot, a
/// constructor after `#`, or a file in an `import`. Each has the letters typed so far, in order.
Completions complete(const check::Unit& unit, std::uint32_t offset);

/// Whether the candidate has the typed letters in their order, in either case.
bool has_letters_of(std::string_view candidate, std::string_view typed);

}  // namespace raido::editor
