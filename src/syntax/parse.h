#pragma once

#include "support/arena.h"
#include "syntax/modules.h"

namespace raido::syntax {

/// How deeply brackets, branches, types and patterns may nest.
constexpr int deepest_nesting = 10'000;
/// How many `let`s, operators, arguments or other links of a chain weigh as one level of nesting.
constexpr int links_per_level = 15;

struct ParseResult {
  File file;  ///< Without the declarations that have errors.
  std::vector<Diagnostic> errors;
};

/// After an error, carries on at the next declaration that starts a line.
ParseResult parse(const SourceFile& source, Arena& arena);

}  // namespace raido::syntax
