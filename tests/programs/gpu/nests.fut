-- Nested parallelism, with rows both short and long enough for a block.
-- ==
-- entry: normalised
-- input { 2i64 2i64 } output { [-1i64, -5i64] }
-- input { 3i64 100i64 } output { [-490050i64, -1480050i64, -2470050i64] }
-- input { 0i64 5i64 } output { empty([0]i64) }
-- input { 2i64 0i64 } output { [0i64, 0i64] }

-- ==
-- entry: last_prefixes
-- input { 2i64 300i64 } output { [44850i64, 134850i64] }

-- ==
-- entry: repeated
-- input { 2i64 40i64 3i32 } output { [6240i64, 19040i64] }

-- ==
-- entry: ragged
-- input { [0i64, 3i64, 500i64] } output { [0i64, 4i64, 20833250i64] }

-- ==
-- entry: doubled
-- input { [0i32, 1i32, 9i32] } output { [1i32, 3i32, 19683i32] }

-- ==
-- entry: looked_up
-- input { [1, 2, 3] [2i64, 0i64] } output { [3, 1] }
-- input { [1, 2, 3] [2i64, 7i64] } error: Index \[7\] out of bounds for array of shape \[3\]

-- ==
-- entry: expanded
-- input { [2i64, 0i64, 3i64] } output { [0i64, 1i64, 0i64, 1i64, 2i64] }

def grid n m = #[opaque] tabulate_2d n m (\i j -> i * m + j)

entry normalised n m =
  map (\row -> let total = i64.sum row in i64.sum (map (\x -> x - total) row)) (grid n m)

entry last_prefixes n m = map last (#[opaque] map (scan (+) 0) (grid n m))

entry repeated n m (times: i32) =
  map (\row -> i64.sum (iterate times (map (* 2)) row)) (grid n m)

-- A thread's arrays outgrow the first guess at its heap.
entry ragged = map (\n -> i64.sum (#[opaque] scan (+) 0 (iota n)))

entry doubled = map (\(n: i32) -> i32.sum (loop xs = [1] for _ < n do xs ++ map (* 2) xs))

entry looked_up (xs: []i32) (is: []i64) = map (\i -> xs[i]) is

entry expanded (ns: []i64) = (flatmap' iota ns).3
