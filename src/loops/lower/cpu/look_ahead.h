#pragma once

#include "loops/lower/cpu/sweep.h"

namespace raido::loops::cpu {

/// At the start of a scalar iteration, emits prefetches for later ones: of the arrays that the SOAC
/// reads in order, and of the first element that a search reads in a large table.
///
///     map (\key -> loop slot = hash key while table[slot] != key do slot + 1) keys
///
/// Here iteration `i` asks for `table[hash keys[i + 24]]`. The processor cannot get that far ahead
/// by itself, since it guesses wrongly when each search ends.
void look_ahead(Lowering& lowering, const Sweep& sweep, Expression index);

}  // namespace raido::loops::cpu
