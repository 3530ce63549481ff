#pragma once

#include <optional>

#include "ir/builder.h"

namespace raido::autodiff {

/// Emits a histogram of minima or maxima as a scatter of the first value that wins each bin, since
/// a scatter can be reversed in parallel. Gives nothing, and emits nothing, for any other SOAC.
///
///     reduce_by_index bins min inf keys xs   =>   scatter bins (keys, or -1 for a loser) xs
///
/// The search for the winners has no derivative, so it goes through `passive`, and the rest through
/// `recorder`.
std::optional<ir::Operands> emit_as_scatter(ir::Builder& recorder, ir::Builder& passive,
                                            const ir::Statement& histogram);

}  // namespace raido::autodiff
