#pragma once

// The pages of the documentation, as HTML.

#include "doc/links.h"

namespace raido::doc {

/// Adds a warning for each mention of a name that is not in scope.
std::string page_html(const Page& page, const Links& links, std::vector<Diagnostic>& warnings);

/// The front page, which lists the others.
std::string index_html(const std::vector<Page>& pages, std::string_view title);

}  // namespace raido::doc
