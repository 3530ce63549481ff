#pragma once

// Lowering, from the checked program to core IR, which has no modules, polymorphism, function
// values, records or sums. One *staged evaluator* removes them all: it runs those parts of the
// program at compile time, and emits IR for the operations on scalars and arrays.
//
//     def twice f x = f (f x)                         twice_1(k, x) = (x + k) + k
//     entry main (k: i32) (p: (i32, i32)) =     =>    entry_main(k, p0, p1) = twice_1(k, p0)
//       twice (+ k) p.0
//
// value.h has the evaluator's values, and evaluator.h its methods. Two passes then finish the IR:
// lift.h passes captured variables such as `k` as arguments, and protect.h adds needed copies.

#include "check/tree/program.h"
#include "ir/program.h"

namespace raido::lower {

class Sites;

struct Options {
  bool safe = false;  ///< Ignore `#[unsafe]`.
  /// Ignore `#[noinline]` in the standard library, so that all its code has the user's locations.
  bool expands_library = false;
  Sites* sites = nullptr;  ///< For the debugger: where to record the source of each statement.
};

/// Turns a checked program into core IR. Only what the entry points reach is lowered.
ir::Program lower(const check::Program& program, ir::Context& context, const Options& options);

/// Runs the passes that finish the evaluator's IR.
void finish(ir::Program& program, ir::Context& context);

}  // namespace raido::lower
