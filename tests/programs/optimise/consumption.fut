-- What the optimiser may not merge, fuse or move, because an array is updated.

-- Two equal arrays stay two.
-- ==
-- entry: equal_replicates
-- input { 3i64 } output { [7, 0, 0] [0, 0, 0] }
entry equal_replicates (n: i64) =
  let (a, b) = (replicate n 0i32, replicate n 0i32)
  in (a with [0] = 7, b)

-- The new row is not built in the row that it reads.
-- ==
-- entry: row_from_itself
-- input { [[1, 2, 3], [4, 5, 6]] } output { [[3, 2, 1], [4, 5, 6]] }
entry row_from_itself [m] (a: *[][m]i32) = a with [0] = tabulate m (\j -> a[0, m - 1 - j])

-- The values are all read before any is written.
-- ==
-- entry: scatter_from_destination
-- input { [1, 2, 3, 4] } output { [4, 1, 2, 3] }
entry scatter_from_destination [n] (xs: *[n]i32) =
  let values = tabulate n (\i -> xs[i])
  in scatter xs (tabulate n (\i -> (i + 1) % n)) values

-- The two halves of the pairs are separate arrays, and neither is `xs`.
-- ==
-- entry: zipped_with_itself
-- input { [1, 2] } output { [8, 2] [9, 2] [1, 2] }
entry zipped_with_itself (xs: []i32) =
  let (left, right) = unzip (zip xs xs with [0] = (8, 9))
  in (left, right, xs)

-- Each iteration starts from a new array.
-- ==
-- entry: not_hoisted
-- input { 3i64 } output { [1, 1, 1] }
entry not_hoisted (n: i64) = tabulate n (\i -> i32.sum (replicate n 0 with [i] = 1))

-- The read stays before the update.
-- ==
-- entry: not_sunk
-- input { [5, 6] true } output { 5 [0, 6] }
entry not_sunk (xs: *[]i32) (wanted: bool) =
  let old = xs[0]
  let xs[0] = 0
  in (if wanted then old else -1, xs)

-- The map is not delayed until after the update.
-- ==
-- entry: not_fused
-- input { [5, 6] } output { [6, 13] }
entry not_fused (xs: *[]i32) =
  let ys = map (+ 1) xs
  let xs[0] = 0
  in map2 (+) xs ys
