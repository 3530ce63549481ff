-- A scatter or a histogram of two halves fuses with the map that makes them, and the check of their
-- joint size stays.
-- ==
-- input { [1, 2, 3, 5] } output { [4, -2, 7, -3] [3, 8] }
-- input { empty([0]i32) } output { empty([0]i32) [0, 0] }
-- input { [1, 2, 3] } error: Size coercion failed
-- structure { Concat 0 }

def main [n] (xs: [n]i32) =
  let half = n / 2
  let butterfly j = (2 * j, xs[j] + xs[j + half], 2 * j + 1, xs[j] - xs[j + half])
  let (is, sums, js, differences) = unzip4 (tabulate half butterfly)
  let (lows, highs) = unzip (tabulate half (\j -> (xs[j], xs[j + half])))
  in ( scatter (copy xs) (is ++ js :> [n]i64) (sums ++ differences :> [n]i32)
     , hist (+) 0 2 (map (const 0) lows ++ map (const 1) highs) (lows ++ highs)
     )
