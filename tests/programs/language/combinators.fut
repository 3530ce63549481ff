-- The parallel combinators.

-- ==
-- entry: maps
-- input { [1, 2] } output { [2, 3] [2, 4] [3, 6] [4, 8] [5, 10] }
entry maps (xs: []i32) =
  ( map1 (+ 1) xs
  , map2 (+) xs xs
  , map3 (\a b c -> a + b + c) xs xs xs
  , map4 (\a b c d -> a + b + c + d) xs xs xs xs
  , map5 (\a b c d e -> a + b + c + d + e) xs xs xs xs xs
  )

-- Joining decimal digits is associative, and not commutative.
def join (a: i64, a_scale: i64) (b: i64, b_scale: i64) = (a * b_scale + b, a_scale * b_scale)

-- ==
-- entry: in_order
-- input { [1i64, 2, 3, 4] } output { 1234i64 [1i64, 12, 123, 1234] [0i64, 1, 12, 123] 24i64 }
-- input { empty([0]i64) } output { 0i64 empty([0]i64) empty([0]i64) 1i64 }
entry in_order (digits: []i64) =
  let numbers = map (\digit -> (digit, 10)) digits
  in ( (reduce join (0, 1) numbers).0
     , map (.0) (scan join (0, 1) numbers)
     , map (.0) (exscan join (0, 1) numbers)
     , reduce_comm (*) 1 digits
     )

-- ==
-- entry: rows
-- input { [[1, 2], [3, 4], [5, 6]] } output { [9, 12] [[1, 2], [4, 6], [9, 12]] [3, 7, 11] }
entry rows [m] (a: [][m]i32) =
  (reduce (map2 (+)) (replicate m 0) a, scan (map2 (+)) (replicate m 0) a, map i32.sum a)

-- ==
-- entry: quantifiers
-- input { [2, 4, 5] } output { false true }
-- input { empty([0]i32) } output { true false }
entry quantifiers (xs: []i32) = (all (\x -> x % 2 == 0) xs, any (> 4) xs)

-- ==
-- entry: selecting
-- input { [5, -1, 0, 7, -3] } output { [5, 7] [-1, -3] [5, 0, 7] [5, 7] [0] [-1, -3] }
entry selecting (xs: []i32) =
  let (negative, rest) = partition (< 0) xs
  let (positive, zero, others) = partition2 (> 0) (>= 0) xs
  in (filter (> 0) xs, negative, rest, positive, zero, others)

-- ==
-- entry: scattering
-- input { [2i64, -1, 0, 9] [10, 20, 30, 40] } output { [30, 1, 10] [30, 0, 10, 0] }
entry scattering (is: []i64) (vs: []i32) = (scatter [1, 1, 1] is vs, spread 4 0 is vs)

-- ==
-- entry: scattering_in_ranks
-- input { [0i64, 1, 5] } output { [[0i64, 9], [9, 1]] [[[0i64, 9]], [[9, 1]]] }
entry scattering_in_ranks (is: []i64) =
  ( scatter_2d (replicate 2 [9, 9]) (zip is is) is
  , scatter_3d (replicate 2 [[9, 9]]) (map (\i -> (i, 0, i)) is) is
  )

-- ==
-- entry: histograms
-- input { [1i64, 0, 1, 7] [5, 6, 7, 8] }
-- output { [6, 12, 0] [6, 7] [[6, 0], [0, 12]] [[[6]], [[12]]] }
entry histograms (is: []i64) (vs: []i32) =
  ( hist (+) 0 3 is vs
  , reduce_by_index [1, 1] i32.max i32.lowest is vs
  , reduce_by_index_2d (replicate 2 [0, 0]) (+) 0 (zip is is) vs
  , reduce_by_index_3d (replicate 2 [[0]]) (+) 0 (map (\i -> (i, 0, 0)) is) vs
  )

-- ==
-- entry: segments
-- input { [2i64, 0, 1] }
-- output { [2i64, 0, 1] [true, false, true] [0i64, 2, 2] [0i64, 1, 0] [4i64, 0, 2] }
entry segments (ns: []i64) = flatmap (\n -> (iota n, 2 * n)) ns

-- ==
-- entry: bare_segments
-- input { [1i64, 2] } output { [1i64, 2, 2] }
entry bare_segments (ns: []i64) = (flatmap' (\n -> replicate n n) ns).3

-- ==
-- entry: accumulators
-- input { [0i64, 2] } output { [0i64, 1, 2, 3] [2i64, 0, 2] }
entry accumulators (is: []i64) =
  ( intrinsics.scatter_stream (replicate 4 0)
                              (\(acc: *intrinsics.acc ([4]i64)) i ->
                                 intrinsics.acc_write (intrinsics.acc_write acc i i) (i + 1) (i + 1))
                              is
  , intrinsics.hist_stream (replicate 3 0)
                           (+)
                           0
                           (\(acc: *intrinsics.acc ([3]i64)) i -> intrinsics.acc_write acc i 2)
                           is
  )
