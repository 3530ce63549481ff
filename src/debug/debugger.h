#pragma once

// Runs a program in the interpreter, and stops it where the user would want to look.

#include "debug/stop.h"

namespace raido::debug {

/// Runs an entry point as `interpret::run` does. At each breakpoint, new NaN and failure it asks
/// `wants_stop`, and if so calls `at_stop`. The run goes on when that returns, except that a
/// failure is then thrown as a RunError.
Data run_debugged(Debuggee& debuggee, const ir::EntryPoint& entry, const Data& arguments,
                  const std::function<bool(Stop::Reason, Span)>& wants_stop,
                  const std::function<void(Stop&)>& at_stop);

}  // namespace raido::debug
