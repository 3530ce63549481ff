#pragma once

#include "loops/program.h"

namespace raido::loops {

/// Turns each `Independent` loop into loops over gangs, in which an iteration has a lane.
///
///     independent i in 0 .. n {            while next < n {
///       let x = xs[i]                        let active = #first_lanes(min(#lanes, n - next))
///       if lt(x, 0f32) {              =>     let x: <f32> = xs[next consecutive where active]
///         ys[2 * i] = x                      let on = and(active, lt(x, broadcast(0f32)))
///       }                                    if #any(on) { ys[2 * next strided 2 where on] = x }
///     }                                      ...
///
/// A value stays a number if it is the same in every lane, or evenly spaced. Branches and loops
/// whose conditions vary run under masks. A lane that is off never touches memory that is not its
/// own, nor divides. What has no vector form runs for each lane in turn.
///
/// A loop whose sizes or buffers would differ between lanes becomes a plain one, with a remark. The
/// pass also expands `Append` and `InTurn` in scalar code.
void vectorise(Program& program);

}  // namespace raido::loops
