#pragma once

#include "loops/traverse.h"

namespace raido::loops {

/// Asks for the memory that later gangs will load, once for each *stream*: a run of consecutive
/// elements that moves with the variable `next`. Does nothing if there are fewer than
/// `least_streams`.
///
///                                          #prefetch(window(xs, next))
///     let a = xs[next], consecutive   =>   let a = xs[next], consecutive
///     let b = xs[next + 1], ...            let b = xs[next + 1], ...
void add_prefetches(Body& gang, Expression next, std::size_t least_streams);

}  // namespace raido::loops
