#pragma once

#include "autodiff/functions.h"

namespace raido::autodiff {

/// Emits a SOAC, which has not been emitted yet, as a loop.
using AsLoop = std::function<Operands(const Statement& soac)>;

/// Whether the SOAC is one histogram, and nothing else.
bool is_histogram(const ir::Soac& soac);

/// Emits a histogram with any operator in a form whose reverse is parallel. Each chunk of the
/// updates fills bins of its own in a loop, and then each bin folds the chunks' totals:
///
///     hist op bins is xs   =>   parts = for each chunk: a loop over its updates
///                               for each bin: foldl op bins[bin] parts[:, bin]
///
/// Where the updates are few, or fewer than the bins, it is one loop.
Operands emit_in_chunks(ir::Builder& builder, const Statement& histogram, const AsLoop& as_loop);

}  // namespace raido::autodiff
