-- Each index is in bounds by construction.

-- ==
-- input { [1, 2, 4] } output { [5, 4, 5] 7 }
-- structure simplify-fused { Assert 0 }
def main [n] (xs: [n]i32) =
  (tabulate n (\i -> xs[i] + xs[n - 1 - i]), loop total = 0 for i < n do total + xs[i])
