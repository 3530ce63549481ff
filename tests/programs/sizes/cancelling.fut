-- A name that cancels does not make a size vary, or hide it.
-- ==
-- entry: windows named_windows
-- input { [1, 2, 3, 4] } output { [[1, 2, 3], [2, 3, 4]] }
-- ==
-- entry: rotations
-- input { [1, 2, 3] } output { [[1, 2, 3], [2, 3, 1], [3, 1, 2]] }
-- ==
-- entry: odd_first
-- input { [[2, 1], [3, 4]] } output { [[1, 2], [3, 4]] }
-- ==
-- entry: cut
-- input { [1, 2, 3] } output { [2, 3, 1] }

entry windows [n] (xs: [n]i32) : [n - 2][3]i32 = tabulate (n - 2) (\i -> xs[i:i + 3])

def window (xs: []i32) (i: i64) = xs[i:i + 3]

entry named_windows [n] (xs: [n]i32) : [n - 2][3]i32 = tabulate (n - 2) (window xs)

entry rotations [n] (xs: [n]i32) : [n][n]i32 = tabulate n (\i -> xs[i:] ++ xs[:i])

entry odd_first [n] [m] (xss: [n][m]i32) : [n][m]i32 =
  map (\xs -> let (odd, even) = partition (\x -> x % 2 == 1) xs in odd ++ even) xss

entry cut [n] (xs: [n]i32) : [n]i32 =
  let (i, _) = (n / 2, n) in drop i xs ++ take i xs
