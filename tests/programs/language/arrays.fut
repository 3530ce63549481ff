-- Indexing, slices, ranges and the prelude's array functions.

-- ==
-- entry: indexing
-- input { [[1, 2], [3, 4]] 1i8 } output { 3 [3, 4] [2, 4] 4 }
entry indexing (m: [][]i32) (i: i8) = (m[i, 0], m[i], m[:, 1], m[i][i])

-- ==
-- entry: slices
-- input { [0, 1, 2, 3, 4, 5] }
-- output { [1, 2] [4, 5] [0, 2, 4] [5, 4, 3, 2, 1, 0] [4, 2] empty([0]i32) }
entry slices (xs: []i32) = (xs[1:3], xs[4:], xs[::2], xs[::-1], xs[4:0:-2], xs[2:2])

-- ==
-- entry: ranges
-- input { 2 8 } output { [2, 3, 4, 5, 6, 7] [2, 5, 8] [8, 6, 4] [8, 7, 6, 5, 4, 3] }
entry ranges (a: i32) (b: i32) = (a..<b, a..a + 3...b, b..b - 2..>a, b..>a)

-- ==
-- entry: ends
-- input { [5, 6, 7] } output { 3i64 false 5 7 [6, 7] [5, 6] [5] [7] [7, 6, 5] [0i64, 1, 2] }
entry ends (xs: []i32) =
  (length xs, null xs, head xs, last xs, tail xs, init xs, take 1 xs, drop 2 xs, reverse xs, indices xs)

-- ==
-- entry: rotation
-- input { [1, 2, 3, 4] 1i64 } output { [2, 3, 4, 1] }
-- input { [1, 2, 3, 4] -5i64 } output { [4, 1, 2, 3] }
-- input { empty([0]i32) 3i64 } output { empty([0]i32) }
entry rotation (xs: []i32) (r: i64) = rotate r xs

-- ==
-- entry: joining
-- input { [1, 2] [3] } output { [1, 2, 3] [3, 1, 2] [1, 2] [3] }
entry joining (xs: []i32) (ys: []i32) =
  let (front, back) = split (xs ++ ys)
  in (xs ++ ys, concat ys xs, front, back)

-- ==
-- entry: making
-- input { 2i64 }
-- output { [7, 7] [[0i64, 1], [0, 1]] [1i64, 2] [[0i64, 1, 2], [10, 11, 12]] [[[0i64]], [[1]]] }
entry making (n: i64) =
  ( replicate n 7i32
  , replicate n (iota n)
  , map2 (+) (rep 1) (tabulate n id)
  , tabulate_2d n 3 (\i j -> 10 * i + j)
  , tabulate_3d n 1 1 (\i j k -> i + j + k)
  )

-- ==
-- entry: reshaping
-- input { [[1, 2, 3], [4, 5, 6]] }
-- output { [1, 4, 2, 5, 3, 6] [[1, 2], [3, 4], [5, 6]] [[1, 4], [2, 5], [3, 6]] }
entry reshaping [n] [m] (a: [n][m]i32) =
  (flatten (transpose a), unflatten (sized (m * n) (flatten a)), manifest (transpose a))

-- ==
-- entry: high_ranks
-- input { 2i64 } output { 5i64 11i64 true true }
entry high_ranks (n: i64) =
  let cube = unflatten_3d (iota (n * n * n))
  let hypercube = unflatten_4d (iota (n * n * n * n))
  in ( cube[1, 0, 1]
     , hypercube[1, 0, 1, 1]
     , and (map2 (==) (flatten_3d cube) (iota (n * n * n)))
     , or (map (== 15) (flatten_4d hypercube))
     )

-- ==
-- entry: folds
-- input { [1, 2, 3] } output { 123 321 }
entry folds (xs: []i32) = (foldl (\n x -> 10 * n + x) 0 xs, foldr (\x n -> 10 * n + x) 0 xs)

-- ==
-- entry: zipping
-- input { [1, 2] } output { [2, 4] [3, 6] [4, 8] [5, 10] }
entry zipping (xs: []i32) =
  let (_, twos) = unzip2 (map (\(a, b) -> (a, a + b)) (zip2 xs xs))
  let (_, _, threes) = unzip3 (map (\(a, b, c) -> (a, b, a + c)) (zip3 xs xs twos))
  let (_, _, _, fours) = unzip4 (map (\(a, b, c, d) -> (a, b, c, a + d)) (zip4 xs xs xs threes))
  let (_, _, _, _, fives) = unzip5 (zip5 xs xs xs xs (map2 (+) xs fours))
  in (twos, threes, fours, fives)

-- ==
-- entry: strided_views
-- input { [0, 1, 2, 3, 4, 5] } output { [[1, 3], [2, 4]] [9, 1, 9, 3, 4, 5] }
entry strided_views (xs: []i32) =
  (intrinsics.flat_index_2d xs 1 2 1 2 2, intrinsics.flat_update_2d (copy xs) 0 2 1 [[9], [9]])
