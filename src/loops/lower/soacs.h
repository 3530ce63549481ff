#pragma once

// The parts of a SOAC's loop that are the same at every site. A SOAC's *targets* are a value for
// each of its results: the array that is written, or the state of a reduction.

#include "loops/lower/lowering.h"

namespace raido::loops {

/// The targets that belong to one of the statement's outputs.
Values targets_of(const ir::Statement& soac, const ir::BoundOutput& output, const Values& targets);

/// Makes the targets of an output that is neither a filter nor a concatenation.
Values open_output(Lowering& lowering, const ir::BoundOutput& output);

/// Gives each `Prefix` of the SOAC a state that starts at its neutral element.
void start_prefixes(Lowering& lowering, const ir::Soac& soac);

/// Runs the body for one index, and writes the rows that it collects. Then calls `rest`, while the
/// values for the other outputs are alive. `after` is as in `BodyOptions`.
void lower_iteration(Lowering& lowering, const ir::Statement& soac, Expression index,
                     const Values& targets, const Builder::Emit& rest,
                     const std::function<void(const ir::Statement&)>& after = nullptr);

}  // namespace raido::loops
