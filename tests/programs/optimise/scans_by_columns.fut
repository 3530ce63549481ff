-- A scan of rows runs down the columns of blocks of rows. The sizes lie around a block and a round.
-- ==
-- entry: sums
-- input { 0i64 3i64 } output { true }
-- input { 5i64 0i64 } output { true }
-- input { 7i64 3i64 } output { true }
-- compiled input { 1024i64 4i64 } output { true }
-- compiled input { 65537i64 4i64 } output { true }
-- compiled input { 200000i64 3i64 } output { true }
-- compiled input { 530i64 700i64 } output { true }

entry sums (n: i64) (d: i64) =
  let totals = scan (map2 (+)) (replicate d 0) (opaque (tabulate_2d n d (\i j -> i + j)))
  in totals == tabulate_2d n d (\i j -> i * (i + 1) / 2 + (i + 1) * j)

-- The operator does not commute, and works on pairs in matrices.
-- ==
-- entry: latest
-- input { 9i64 2i64 } output { true }
-- compiled input { 40000i64 3i64 } output { true }

entry latest (n: i64) (d: i64) =
  let keep (a: (bool, i64)) (b: (bool, i64)) = if b.0 then b else a
  let marks = tabulate_3d n d d (\i j k -> (i % (1000 * j + k + 2) == 0, i))
  let found = scan (map2 (map2 keep)) (replicate d (replicate d (false, 0))) marks
  in map (map (map (.1))) found == tabulate_3d n d d (\i j k -> i - i % (1000 * j + k + 2))

-- The start is taken once, and a short scan applies its operator only to rows of its input.
-- ==
-- entry: offset
-- input { 2i64 } output { [112i64, 112i64] }

entry offset (n: i64) =
  last (scan (map2 (\a b -> assert (b < 10) (a + b))) [100i64, 100] (opaque (replicate n [6, 6])))

-- ==
-- entry: in_each_matrix
-- input { [[[1, 2], [3, 4]], [[5, 1], [2, 8]]] } output { [[[1, 2], [3, 4]], [[5, 1], [5, 8]]] }

entry in_each_matrix [d] (matrices: [][][d]i32) =
  map (scan (map2 i32.max) (replicate d i32.lowest)) matrices
