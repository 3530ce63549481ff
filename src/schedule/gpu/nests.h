#pragma once

// Recognises *nests*: SOACs inside one another, in a shape that a single kernel can run.

#include "schedule/flow.h"

namespace raido::schedule::gpu {

/// Whether the statement is so cheap that each thread that needs it may compute it again.
bool is_repeatable(const Statement& statement);

/// Whether every output has a fixed size, and every fold is of scalars.
bool has_scalar_state(const ir::Soac& soac);

/// Whether a kernel's threads can share the SOAC's iterations. It must have scalar state, no prefix
/// may depend on another, and it may not both scan and reduce.
bool is_segmentable(const ir::Soac& soac);

/// Whether the statement is a segmentable SOAC that nothing has made sequential.
bool is_open_to_threads(const Statement& statement);

/// Whether the width is known to be too small to share among threads.
bool is_narrow(Operand width);

/// Whether no size in the type is one of the `varying` variables.
bool is_regular(const ir::Type& type, const ir::OperandSet& varying);
bool are_regular(OperandSpan values, const ir::OperandSet& varying);

/// The variables that the SOAC binds directly: its index, accumulators and statements' results.
ir::OperandSet variables_of(const ir::Soac& soac);

/// The SOAC and those inside it that one kernel can run together, outermost first. The body of each
/// level but the last is repeatable statements followed by the next level, whose results it passes
/// on. No width depends on a variable that the nest binds.
std::vector<const Statement*> nest_of(const Statement& soac);

/// Once SOACs are scheduled: this one and those that end its body, at any depth, with the same
/// schedule. They are the levels of one kernel.
std::vector<const Statement*> levels_of(const Statement& top);

/// Whether the statement, if it stands on the host, starts a kernel with many threads.
bool is_nest(const Statement& statement);

/// How many outer levels of the nest can be given one thread for each of their combined iterations:
/// all those before the first that reduces or scans, and at least one.
std::size_t shared_levels(const std::vector<const Statement*>& nest);

/// Emits a copy of the SOAC in which those below its first `levels` are sequential.
Operands with_levels(ir::Builder& builder, const Statement& soac, std::size_t levels);

/// Emits the default for the number of rows that fill the device, which the user may set.
Operand usual_threshold(ir::Builder& builder);

/// An output that overwrites rows of `array`.
ir::Output scattering_into(ir::Builder& builder, Operand array);
/// Emits a write to an accumulator. It does nothing if the index is out of range.
Operand write_row(ir::Builder& builder, Operand accumulator, Operand index, Operand value);

/// The sum of `value` over the iterations up to this one, of the SOAC that binds `index`.
Operand running_sum(ir::Builder& builder, Operand index, Operand value);

}  // namespace raido::schedule::gpu
