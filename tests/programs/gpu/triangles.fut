-- The host works out how many iterations a flat triangle has, wherever its empty rows are.
-- ==
-- entry: rising
-- input { 5i64 0i64 } output { [0i64, 1i64, 2i64, 3i64, 4i64] }
-- input { 3i64 70i64 } output { [70i64, 71i64, 72i64] }
-- input { 1i64 0i64 } output { [0i64] }
-- input { 0i64 9i64 } output { empty([0]i64) }
-- input { 5i64 -2i64 } error: Range
-- input { 2i64 -5i64 } error: Range

-- ==
-- entry: falling
-- input { 4i64 4i64 } output { [3i64, 2i64, 1i64, 0i64] }
-- input { 2i64 50i64 } output { [49i64, 48i64] }
-- input { 0i64 50i64 } output { empty([0]i64) }
-- input { 4i64 2i64 } error: Range

-- ==
-- entry: steep
-- input { 4i64 } output { [0i64, 2i64, 4i64, 6i64] }

-- ==
-- entry: stages
-- input { [1, 2, 3, 4] } output { [1, 4, 10, 20] }

def ones (width: i64) = i64.sum (map (\j -> i64.sgn (j + 1)) (iota width))

entry rising (n: i64) (start: i64) = tabulate n (\i -> ones (start + i))
entry falling (n: i64) (end: i64) = tabulate n (\i -> ones (end - i - 1))
entry steep (n: i64) = tabulate n (\i -> ones (i + i))

entry stages [n] (xs: [n]i32) = tabulate n (\i -> i32.sum (#[opaque] scan (+) 0 xs[:i + 1]))
