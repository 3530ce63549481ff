#pragma once

#include "print/expressions.h"

namespace raido::print {

/// The C for a function's statements, indented by one level. With `has_line_directives`, each line
/// is marked with the place in the source that it came from.
Code print_body(const loops::Function& function, Names& names, bool has_line_directives);

/// The definition of a table, without the words that say where it is kept.
Code print_table(const loops::Table& table, Names& names);

/// `#line`, for the first line of the span, or nothing if it has no file.
Code line_directive(Span location);

}  // namespace raido::print
