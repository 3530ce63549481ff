#pragma once

// What the documentation of a file holds, before any of it is HTML.

#include "editor/scope.h"

namespace raido::doc {

/// One declaration, spec or member.
struct Item {
  std::string name;  ///< With its modules, as `a.b.f`. Empty for an `open` or an `include`.
  check::Meaning meaning;
  Span written;          ///< The source text to show. May be empty.
  std::string inferred;  ///< What follows that text, from the checker.
  std::string documentation;
  std::vector<Item> members;
  /// For a module whose members are listed already under another: that one.
  std::string same_as;
  Span same_as_definition;
  std::string anchor;  ///< Unique in its page.
};

struct Page {
  const check::Unit* unit;
  std::string title;  ///< The path that would import it.
  std::string file;   ///< From the top of the output folder.
  std::vector<Item> items;
};

/// Fills in the items of each page. A declaration is shown as it is written. A module that is made
/// from others is shown with the members that the checker found for it.
void gather_items(std::vector<Page>& pages);

/// Whether its first doc comment is just the word `ignore`.
bool asks_to_be_ignored(const check::Unit& unit);

}  // namespace raido::doc
