#pragma once

#include <functional>

#include "interpret/machine.h"
#include "support/error.h"

namespace raido::debug {

using Data = std::vector<interpret::Datum>;

/// Some statements that run on a machine of their own, with values from a machine that is waiting.
/// They are a derivative, or an expression that was typed at a stop.
class Fragment {
 public:
  /// The body, and those of the functions that it calls, may use any variable that has a value.
  /// `watcher` and `traces` are as for `interpret::make_machine`.
  Fragment(ir::Context& context, const std::vector<ir::Function>& functions, ir::Body body,
           interpret::Watcher* watcher, std::FILE* traces);
  Fragment(const Fragment&) = delete;

  /// Gives the body's results. `read` is asked for each variable from outside that they need.
  Data run(const std::function<interpret::Datum(ir::Operand)>& read);

 private:
  std::size_t result_count_;
  /// For each parameter of the function that holds the body: a variable with the id of the one that
  /// it stands for, or null if it is not needed.
  ir::Operands inputs_;
  ir::Program program_;
  std::unique_ptr<interpret::Machine> machine_;
};

/// A failure's message, without the interpreter's backtrace.
std::string headline_of(const RunError& error);

}  // namespace raido::debug
