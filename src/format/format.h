#pragma once

// The formatter's public interface. docs/formatting.md describes the style.

#include <string>

#include "support/source.h"

namespace raido::format {

/// The text of `source` in the standard style, with a line feed after each line.
///
///     let f (x:i32) = if x>0 then x        def f (x: i32) =
///       else -x                       =>     if x > 0
///                                            then x
///                                            else -x
///
/// The result has the same syntax tree and the same comments, and formatting it changes nothing.
/// Throws a CompileError, which points into `source`, if the file has syntax errors. Like the
/// parser, it needs the stack that `run_on_large_stack` gives.
std::string formatted(const SourceFile& source);

}  // namespace raido::format
