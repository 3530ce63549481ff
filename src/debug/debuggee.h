#pragma once

#include "check/check.h"
#include "lower/evaluator.h"
#include "lower/sites.h"

namespace raido::debug {

/// A program that has been lowered for debugging. Its IR is what lowering always makes, apart from
/// breakpoints. What differs is that the evaluator is kept, with all its frames: they say where
/// each variable of the source is, and more expressions can be lowered in them.
struct Debuggee {
  /// In the program's own file, the text from `typed_from` on was typed at the REPL.
  Debuggee(const check::Program& source, check::Options options, std::size_t typed_from);

  /// The span as the user knows it: typed text is a file `<input>` of one line.
  Span as_shown(Span span) const;

  const check::Program& source;
  const check::Options options;
  const std::size_t typed_from;
  ir::Context context;
  lower::Sites sites{context};
  lower::Evaluator evaluator;
  /// The evaluator's program, finished. Its variables have the ids of the evaluator's.
  ir::Program program;
};

}  // namespace raido::debug
