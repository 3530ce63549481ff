#pragma once

// The interpreter as the debugger sees it: a machine that reports what it does, and whose calls and
// variables can be read while it waits.

#include <cstdio>
#include <memory>

#include "interpret/datum.h"
#include "ir/program.h"

namespace raido::interpret {

/// Is called by a machine, which waits meanwhile. What it throws ends the run.
class Watcher {
 public:
  virtual ~Watcher() = default;
  /// An `Opaque` is about to run. Breakpoints are such statements.
  virtual void see_opaque(const ir::Statement& statement) = 0;
  /// An operation has made a NaN from operands that are not.
  virtual void see_nan(const ir::Statement& statement, const std::string& description) = 0;
  /// Gives the results of a `Differentiate`, which the machine cannot run itself.
  virtual std::vector<Datum> differentiate(const ir::Statement& statement) = 0;
};

/// What a variable holds.
struct Reading {
  enum class State : std::uint8_t {
    Present,
    Absent,       ///< Its statement has not run.
    Overwritten,  ///< An update has consumed the array, so only its shape is still right.
  };
  State state;
  Datum datum;
};

/// After a RunError, a machine stays as it was at the failure. It can then be read, but not run.
class Machine {
 public:
  virtual ~Machine() = default;

  /// Computes the constants, and then does as `interpret::run`.
  std::vector<Datum> run_entry_point(const ir::EntryPoint& entry,
                                     const std::vector<Datum>& arguments);
  virtual void compute_constants() = 0;
  virtual std::vector<Datum> call(Name function, const std::vector<Datum>& arguments) = 0;
  /// Runs a lambda of the current statement on copies of the arguments.
  virtual std::vector<Datum> apply(const ir::Lambda& lambda, ir::OperandSpan arguments) = 0;

  /// The statement that is running inside no call, inside one call, and so on. So all but the last
  /// are calls themselves. There is a null where no statement is running.
  virtual std::vector<const ir::Statement*> statements() const = 0;
  /// The operand's value as the statement at position `depth` of `statements` sees it. A
  /// greater depth stands for the last.
  virtual Reading read(ir::Operand operand, std::size_t depth) = 0;
};

/// The program must outlive the machine. `watcher` and `traces` may be null.
std::unique_ptr<Machine> make_machine(const ir::Program& program, Watcher* watcher,
                                      std::FILE* traces);

}  // namespace raido::interpret
