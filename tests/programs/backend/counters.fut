-- The lanes that are still searching agree on the position, and each leaves with its own.
-- ==
-- entry: first_above
-- input { [2, 4, 6, 8] [9, 0, 5, 2, 7, 4, 1, 8, 3, 6, 9, 0, 5, 2, 7, 4, 1, 8, 3] }
-- output { [4i64, 0i64, 2i64, 1i64, 3i64, 2i64, 0i64, 4i64, 1i64, 3i64, 4i64, 0i64, 2i64, 1i64, 3i64, 2i64, 0i64, 4i64, 1i64] }
-- input { empty([0]i32) [1] } output { [0i64] }
-- structure multicore { Refused 0 }

def search [n] (limits: [n]i32) (start: i64) (x: i32) =
  loop at = start while at < n && limits[at] <= x do at + 1

entry first_above (limits: []i32) (xs: []i32) = map (search limits 0) xs

-- A later search starts where each lane's earlier one ended.
-- ==
-- entry: twice
-- input { [2, 4, 6, 8] [9, 0, 5, 2, 1] } output { [4i64, 1i64, 4i64, 2i64, 2i64] }

entry twice (limits: []i32) (xs: []i32) =
  map (\x -> loop at = 0 for round < 2 do search limits at (x + 3 * round)) xs
