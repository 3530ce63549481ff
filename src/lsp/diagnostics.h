#pragma once

#include "lsp/project.h"

namespace raido::lsp {

struct Problem {
  Diagnostic diagnostic;
  bool is_error;
};

/// The errors and warnings to show in a file, all of whose spans are in that file. An import of a
/// file that has errors is one too.
std::vector<Problem> problems_in(Project& project, const View& view);

/// The protocol's `Diagnostic`.
Json describe(Project& project, const View& view, const Problem& problem);

}  // namespace raido::lsp
