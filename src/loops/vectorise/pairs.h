#pragma once

#include "loops/vectorise/gang.h"

namespace raido::loops {

/// Whether two gangs of the loop may take turns at its statements. That is so unless its iterations
/// share a variable or an interleaved buffer.
bool suits_pairs(const Independent& loop);

/// Emits the body for two gangs that have been started. They share its loops, so that one can work
/// while the other waits for a result:
///
///     for k in 0 .. n {          for k in 0 .. n {
///       sum = sum * x      =>      sum1 = sum1 * x1
///     }                            sum2 = sum2 * x2
///                                }
void emit_pair(Builder& builder, Gang& first, Gang& second, const Body& body);

}  // namespace raido::loops
