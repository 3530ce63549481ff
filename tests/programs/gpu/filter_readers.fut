-- What reads a filter's rows is fused with it where it can be, and never sees a dropped row.
-- ==
-- entry: mean
-- input { [4, -9, 0, 10, 7] } output { 7 }
-- input { [-4] } error: division by zero

-- ==
-- entry: digits
-- input { [1, -5, 2, 0, 3] } output { 123 }
-- input { empty([0]i32) } output { 0 }

-- ==
-- entry: lookups
-- input { [10, 20, 30] [2i64, -1i64, 0i64, -7i64] } output { 40 [1, 0, 1] }
-- input { [10, 20, 30] [2i64, 3i64] } error: Index \[3\] out of bounds

-- ==
-- entry: checks_dropped_rows
-- input { [1, 2, 4] } output { 3 }
-- input { [1, 0, 4] } error: division by zero

-- ==
-- entry: marks
-- input { [1i64, 2i64, 3i64, 0i64, -1i64] } output { [-1i64, -1i64, -1i64, -1i64, -1i64] }
-- input { [-1i64, 0i64, -1i64, 4i64, 1i64] } output { [-1i64, -1i64, -1i64, 4i64, -1i64] }

-- ==
-- entry: after_an_update
-- input { [5, -1, 6] } output { 11 [100, -1, 6] }

-- ==
-- entry: running
-- input { [1, 2, 3, 4, 5] } output { 9 }

-- ==
-- entry: quotients
-- input { [4, 0, -3, 0] } output { [4, -3] [3, -4] }
-- input { [0] } output { empty([0]i32) empty([0]i32) }

-- ==
-- entry: twice
-- input { [4, 0, 5, 6, 0, 12] } output { [4, 6, 12] }

-- ==
-- entry: filters_and_counts
-- input { [4, 0, 5, 6, 0, 12] } output { [4, 6, 12] [2, 1, 1] }

-- ==
-- entry: ranks
-- input { [0, 5, 0, 7, 2] } output { 11 }

-- ==
-- entry: shares
-- input { [0, 6, 0, 9, 3] } output { [2, 3, 1] 6 }

entry mean (xs: []i32) = let kept = filter (> 0) xs in i32.sum kept / i32.i64 (length kept)

-- This operator does not commute.
entry digits (xs: []i32) =
  let append (a, a_scale) (b, b_scale) = (a * b_scale + b, a_scale * b_scale)
  in (reduce append (0, 1) (map (\x -> (x, 10)) (filter (> 0) xs))).0

entry lookups [n] (table: [n]i32) (places: []i64) =
  let kept = filter (>= 0) places
  in (i32.sum (map (\i -> table[i]) kept), hist (+) 0 n kept (map (const 1i32) kept))

entry checks_dropped_rows (xs: []i32) = i32.sum (filter (< 4) (map (4 /) xs))

-- The scatter overwrites the array that the filter reads.
entry marks (links: *[]i64) =
  let reached = filter (>= 0) links in scatter links reached (map (const (-1)) reached)

entry after_an_update (xs: *[]i32) =
  let kept = filter (> 0) xs
  let xs = xs with [0] = 100
  in (i32.sum kept, xs)

entry running (xs: []i32) = i32.sum (filter (\sum -> sum % 3 == 0 && sum < 15) (scan (+) 0 xs))

entry quotients (xs: []i32) = let kept = filter (!= 0) xs in (kept, map (12 /) kept)

entry twice (xs: []i32) = filter (\x -> 12 % x == 0) (filter (!= 0) xs)

entry filters_and_counts (xs: []i32) =
  let bins = replicate 3 0i32
  let kept = filter (!= 0) xs
  in ( filter (\x -> 12 % x == 0) kept
     , reduce_by_index bins (+) 0 (map (\x -> i64.i32 x % 3) kept) (map (const 1) kept)
     )

-- These need a row's place among the kept ones, or how many there are.
entry ranks (xs: []i32) =
  let kept = filter (!= 0) xs in i32.sum (map2 (\i x -> i32.i64 i * x) (indices kept) kept)

entry shares (xs: []i32) =
  let kept = filter (!= 0) xs
  let parts = map (/ i32.i64 (length kept)) kept
  in (parts, i32.sum parts)
