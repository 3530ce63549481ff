-- The checks of a nest's outer levels run even if an inner level has no iterations.
-- ==
-- entry: picked
-- input { empty([3][0]i32) [2i64] } output { empty([1][0]i32) }
-- input { empty([3][0]i32) [2i64, 3i64] } error: Index \[3\] out of bounds

-- ==
-- entry: summed
-- input { [1, 2] empty([0][2]i32) } output { empty([2][0]i32) }
-- input { [1, 0] empty([0][2]i32) } error: scale != 0
-- input { [1, 0] empty([2][0]i32) } error: scale != 0

-- ==
-- entry: scanned
-- input { [1, 0] empty([0]i32) } error: scale != 0

-- The nest is one that a block's threads share.
-- ==
-- entry: in_rows
-- input { 40i64 empty([0]i64) 40i64 } output { [780i64, 820i64] }
-- input { 40i64 empty([0]i64) 39i64 } error: j < limit

entry picked (rows: [][]i32) (is: []i64) = map (\i -> rows[i]) is

entry summed (scales: []i32) (rows: [][]i32) =
  map (\scale -> assert (scale != 0) (map (\row -> i32.sum (map (* scale) row)) rows)) scales

entry scanned (scales: []i32) (xs: []i32) =
  map (\scale -> assert (scale != 0) (scan (+) 0 (map (* scale) xs))) scales

entry in_rows [m] n (xs: [m]i64) (limit: i64) =
  let row i =
    let grid = #[opaque] tabulate n (\j -> assert (j < limit) (map (+ (i + j)) xs))
    in i64.sum (tabulate n (\j -> if m > 0 then grid[j, 0] else i + j))
  in tabulate 2 row
