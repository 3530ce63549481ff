#pragma once

#include "loops/lower/cpu/processor.h"
#include "loops/lower/cpu/sinks.h"

namespace raido::loops::cpu {

/// A run of a SOAC's iterations on one thread.
struct Sweep {
  const ir::Statement* statement;
  Expression begin;
  Expression end;
  std::vector<Sink> sinks;

  const ir::Soac& soac() const { return *statement->as<ir::Soac>(); }
};

/// Lowers a SOAC as its schedule and plan say, and binds its results.
void lower_soac(Lowering& lowering, Processor& site, const ir::Statement& statement);

/// A sweep with new sinks.
Sweep open_sweep(Lowering& lowering, const ir::Statement& statement, Expression begin,
                 Expression end);

/// Emits the loops of a sweep, whose prefixes have been started.
void lower_sweep(Lowering& lowering, Processor& site, const Sweep& sweep);

/// Emits one iteration. `reduce` is given each sink that reduces, while its values are alive.
void lower_sweep_iteration(Lowering& lowering, const Sweep& sweep, Expression index,
                           const std::function<void(const Sink&)>& reduce);

}  // namespace raido::loops::cpu
