#pragma once

// Examples in comments. An expression follows `>>>` and may go on after `...`. Its result is on the
// lines below, up to an empty line, or the next example, doc comment, test block or directive:
//
//     -- >>> map (+ 1)
//     -- ... [1, 2]
//     -- [2, 3]

#include "check/unit.h"

namespace raido::editor {

struct Example {
  Span span;  ///< The lines of the expression.
  std::string expression;
  Span result;  ///< From the end of the expression to the end of the result that it has now.
};

std::vector<Example> examples(const check::Unit& unit);

/// The edit that puts `result` below the example, as comments.
Edit with_result(const Example& example, std::string_view result);

/// The text of a doc comment as Markdown, to which `>>>` would be a quotation. Each example becomes
/// a block of code.
std::string with_fenced_examples(std::string_view documentation);

}  // namespace raido::editor
