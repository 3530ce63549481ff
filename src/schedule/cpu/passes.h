#pragma once

// The passes that plan a program for a processor, in the order in which they run. The first makes
// every decision, from one model of costs, and the others carry out the strategies that it chose.

#include "schedule/planning.h"

namespace raido::schedule::cpu {

/// Chooses which SOAC of each nest takes the vector lanes, and which nests are tiled or
/// interchanged. Where the answer depends on sizes, keeps a version for each, behind a test:
///
///     map (\row -> sum row) rows   =>   if <the rows are short>
///                                       then lanes map (\row -> sum row) rows
///                                       else map (\row -> lanes sum row) rows
///
/// Also gives each SOAC that threads may share an estimate of its work.
ir::Program choose_lanes(const ir::Program& program, Workspace& workspace);

/// Lets a SOAC in lanes run without its edge tests wherever they are sure to give one answer:
///
///     map (\i -> xs[max 0 (i - 1)])   =>   map (\i -> xs[if interior(i, 1, n) then i - 1
///                                                        else max 0 (i - 1)])
ir::Program split_interiors(const ir::Program& program, Workspace& workspace);

/// Copies the rows that a SOAC in lanes walks along, one row in each lane. The copies are
/// interleaved, which turns a gather for each element into one transposition and plain loads:
///
///     map (\i -> ... xs[i, k] ...)   =>   map (\i -> let row = copy xs[i] in ... row[k] ...)
ir::Program stage_rows(const ir::Program& program, Workspace& workspace);

/// Carries out the strategy `Columns`, so that memory is read along its rows:
///
///     map (\j -> sum xs[:, j])   =>   for each block of columns:
///                                       for each row k: lanes for j in the block: sums[j] += xs[k,
///                                       j]
ir::Program interchange(const ir::Program& program, Workspace& workspace);

/// Carries out the strategy `Tiles`. For each panel of columns, what depends on the column alone is
/// computed once, and then each tile of rows keeps its sums in registers:
///
///     map (\i -> map (\j -> sum (a[i, k] * b[k, j])))
///       =>  for each panel: lanes for j in the panel:
///             let packed = b[:, j]
///             for i in steps of 6: reduce (a[i, k] * packed[k], ..., a[i + 5, k] * packed[k])
ir::Program tile(const ir::Program& program, Workspace& workspace);

}  // namespace raido::schedule::cpu
