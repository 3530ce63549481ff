-- A histogram of rows becomes one of single elements.

-- ==
-- input { [1i64, 1, 0] [[1, 2], [3, 4], [5, 6]] } output { [[5, 6], [4, 6]] }
-- structure differentiate { /Soac/Accumulate/Soac 1 }
-- structure row-operators { /Soac/Accumulate 0 /Soac/Soac/Accumulate/add 1 }
def main [n] [m] (is: [n]i64) (rows: [n][m]i32) = hist (map2 (+)) (replicate m 0) 2 is rows
