#pragma once

// `raido doc`: a folder of linked pages that need no server and no network.

#include <map>

#include "check/unit.h"

namespace raido::doc {

struct Site {
  std::map<std::string, std::string> files;  ///< Their texts, by their paths in the output folder.
  std::vector<Diagnostic> warnings;
};

/// Documents the units and all that they import. They must be sound, and checked for an editor. The
/// user's files are named by their paths from `folder`.
Site make_site(const std::vector<const check::Unit*>& units, const std::string& folder,
               std::string_view title);

}  // namespace raido::doc
