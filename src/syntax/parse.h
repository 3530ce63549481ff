#pragma once

// The parser's public interface.

#include "support/arena.h"
#include "syntax/modules.h"

namespace raido::syntax {

/// How deeply brackets, branches, types and patterns may nest.
constexpr int deepest_nesting = 10'000;
/// A chain of `let`s, operators or arguments also deepens the tree, but real programs have long
/// ones. So this many links of a chain count as only one level of nesting.
constexpr int links_per_level = 15;

struct ParseResult {
  File file;  ///< Has broken nodes if there are errors.
  std::vector<Diagnostic> errors;
};

/// Parses a file into a syntax tree, whose nodes live in `arena` and point into `source`.
///
///     f x + 1    =>    Infix{+, Apply{f, [x]}, 1}
///
/// The tree shows the program as it was written: the checker resolves names and removes sugar.
/// Errors are returned, not thrown. After one, the parser keeps as much of the declaration as it
/// can, for an editor, and reports nothing more until the next declaration.
ParseResult parse(const SourceFile& source, Arena& arena);

}  // namespace raido::syntax
