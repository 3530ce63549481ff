-- A tiled product runs the checks in its body, whether they depend on a row, a column, the batch or
-- nothing, and only if it has a step to take.
-- ==
-- entry: weighted
-- input { 20i64 3i64 [5i64, 7i64] 1i64 } output { 8400i64 }
-- input { 20i64 3i64 [5i64, 7i64] 2i64 } error: Index \[2\] out of bounds
-- input { 20i64 0i64 [5i64, 7i64] 2i64 } output { 0i64 }
-- structure gpu { Tiled 4 }

-- ==
-- entry: batched
-- input { 20i64 3i64 [4i64, 6i64] } output { [3600i64, 2400i64] }
-- input { 20i64 3i64 [4i64, 0i64] } error: zero

-- ==
-- entry: rows_bounded columns_bounded
-- input { 20i64 3i64 20i64 } output { 108300i64 }
-- input { 20i64 3i64 19i64 } error: < limit

def matrix n m (row: i64 -> i64) = #[opaque] tabulate_2d n m (\i _ -> row i)

def product_by (times: i64 -> i64 -> i64) a =
  map (\row -> map (\column -> i64.sum (map2 times row column)) a) a

def total (a: [][]i64) = i64.sum (flatten a)

entry weighted n m (weights: []i64) (k: i64) =
  total (#[opaque] product_by (\x y -> x * y * weights[k]) (matrix n m (const 1)))

entry batched n m (divisors: []i64) =
  let a = matrix n m (const 1)
  in map total (#[opaque] map (\d -> product_by (\x y -> x * y * (12 / d)) a) divisors)

entry rows_bounded n m limit =
  total (#[opaque] product_by (\x y -> assert (x < limit) (x * y)) (matrix n m id))

entry columns_bounded n m limit =
  total (#[opaque] product_by (\x y -> assert (y < limit) (x * y)) (matrix n m id))
