#pragma once

// Checks an expression that is typed at a stop. It is written into the source at that place, as a
// local function that nothing calls, and the program is checked again:
//
//     def f (x: i32) =                      def f (x: i32) =
//       let y = x * 2            y + 1        let y = x * 2
//       in #[break] g y           =>          in let probe () = y + 1 in #[break] g y
//
// So names and types mean exactly what they do there. The new program is never run. Its definition
// of `f` binds the same things in the same order as the old one, which pairs their symbols, and the
// probe is lowered in a frame that binds each new symbol to what the old one stood for.

#include "debug/debuggee.h"
#include "debug/scopes.h"

namespace raido::debug {

/// A place in a program that has stopped.
struct Place {
  Place(const Debuggee& debuggee, const lower::Site& site);

  const lower::Site& site;
  std::size_t module;  ///< The position among the evaluator's `module_frames` of the site's.
  const check::Function& definition;
  Scope scope;
};

struct Probe {
  check::Program program;
  lower::Scoped<check::Function> function;  ///< Its first parameter is `()`.
};

/// The expression does not check. `what()` is the report.
struct ProbeError : UserError {
  ProbeError(const std::string& report, std::size_t progress)
      : UserError(report), progress(progress) {}

  /// Where the first fault is in the expression, counted from 1. It is 0 for one elsewhere.
  std::size_t progress;
};

struct ProbeText {
  std::string parameters;  ///< Those after the first.
  std::string bindings;    ///< `let`s to go ahead of the expression.
  std::string expression;
  std::string typed;  ///< The expression as errors are to show it. It has the same length.
};

Probe check_probe(Debuggee& debuggee, const Place& place, const ProbeText& text);

}  // namespace raido::debug
