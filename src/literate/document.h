#pragma once

// A literate program, as the blocks that its document will have.

#include "literate/directive.h"

namespace raido::literate {

struct Block {
  enum class Kind : std::uint8_t { Prose, Code, Directive };

  Kind kind;
  std::string text;  ///< Whole lines of prose or code. Code that was only empty lines has none.
  Directive directive;
};

/// Splits a program by its lines alone, so that prose may interrupt a module or a definition.
///
///     -- Twice *x*.             Prose
///     def twice x = 2 * x       Code
///
///     -- > twice 21             Directive
///
/// A comment that starts with `-- ==` is a test block, and counts as code. Throws a CompileError
/// with every malformed directive.
std::vector<Block> split_into_blocks(const SourceFile& source);

}  // namespace raido::literate
