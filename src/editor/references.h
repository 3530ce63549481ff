#pragma once

// Finds the uses of a name across files, and renames them.

#include "check/workspace.h"

namespace raido::editor {

/// The files to search. Those that they import are searched too.
using Units = std::vector<std::shared_ptr<const check::Unit>>;

struct Reference {
  const check::Unit* unit;
  const check::Occurrence* occurrence;
};

/// Whether only its own file can mention the name.
bool is_private_to_file(const check::Unit& unit, const check::Occurrence& name);

/// Each place where the name is bound or used. A spec and the definitions that match it count as
/// one name, and so do the two names in `let xs[i] = 0`.
std::vector<Reference> references(const Units& units, const check::Occurrence& name);

/// The definitions that match the spec which the name refers to.
std::vector<Span> implementations(const Units& units, const check::Occurrence& name);

/// The edit that gives one occurrence a new name. It turns `{x}` into `{x = y}`.
Edit renamed(const Reference& reference, const std::string& new_name);

/// Throws a UserError if the name is defined in the prelude or the standard library.
void require_renamable(const check::Unit& unit, const check::Occurrence& name);

/// The edits that rename every reference. It tries them on a copy of the workspace, and throws a
/// UserError that gives the reason if they would change what any name means.
std::vector<Edit> rename(const check::Workspace& workspace, const Units& units,
                         const check::Occurrence& name, const std::string& new_name);

/// The text of a file after those of the edits that are in it. They must not overlap.
std::string edited(const SourceFile& source, std::vector<Edit> edits);

}  // namespace raido::editor
