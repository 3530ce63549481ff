-- A comparison waits until something else has determined its sizes.
-- ==
-- entry: rows
-- input { [[1, 2, 4], [8, 16, 32]] } output { [[6], [48]] }
-- ==
-- entry: padded
-- input { [[1, 2]] } output { [[1, 3, 2]] }
-- ==
-- entry: arguments
-- input { [5, 6, 7] } output { 3i64 }

entry rows [n] [m] (xss: [n][m]i32) = map (\row -> map2 (+) row[1:m - 1] row[2:]) xss

entry padded [n] [m] (xss: [n][m]i32) = map (\row -> map2 (+) (row ++ [0]) ([0] ++ row)) xss

def shorter [k] (_: [k + 1]i32) (_: [k]i32) = k

entry arguments [n] (xs: [n]i32) = shorter ([0] ++ xs) xs
