#pragma once

#include "doc/links.h"

namespace raido::doc {

/// The script that gives `web/search.js` its names. It is a script, and not data to fetch, since a
/// page that is opened from a folder may fetch nothing.
std::string search_names(const std::vector<Page>& pages, const Links& links);

}  // namespace raido::doc
