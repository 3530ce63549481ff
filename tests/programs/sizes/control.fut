-- Branches and loops keep a size that is only spelled differently.
-- ==
-- entry: branch
-- input { true [1, 2] } output { [1, 2, 0] }
-- input { false [1, 2] } output { [0, 1, 2] }
-- ==
-- entry: cases
-- input { 0 [1, 2, 3] } output { [2, 3, 0] }
-- input { 1 [1, 2, 3] } output { [1, 3, 2] }
-- input { 2 [1, 2, 3] } output { [1, 2, 3] }
-- ==
-- entry: shifts
-- input { 2i64 [1, 2, 3] } output { [3, 0, 0] }
-- ==
-- entry: smooth
-- input { 2i64 [1, 0, 0, 2] } output { [1, 3, 3, 2] }
-- ==
-- entry: grows
-- input { [1, 2] } output { [2, 0, 0, 0] [1, 2] }

entry branch [n] (c: bool) (xs: [n]i32) : [n + 1]i32 = if c then xs ++ [0] else [0] ++ xs

entry cases [n] (k: i32) (xs: [n]i32) : [n]i32 =
  match k
  case 0 -> tail xs ++ [0]
  case 1 -> let (odd, even) = partition (\x -> x % 2 == 1) xs in odd ++ even
  case _ -> xs

entry shifts [n] (k: i64) (xs: [n]i32) : [n]i32 = loop xs for _i < k do xs[1:] ++ [0]

entry smooth [n] (k: i64) (u: [n]i32) : [n]i32 =
  loop u for _i < k do [u[0]] ++ map2 (+) u[:n - 2] u[2:] ++ [u[n - 1]]

-- One size changes, and the other does not.
entry grows [n] (xs: [n]i32) : ([]i32, [n]i32) =
  loop (a, b) = (xs, xs) for i < 2 do (a[1 - i:] ++ [0] ++ replicate (1 - i) 0, b[1:] ++ b[:1])
