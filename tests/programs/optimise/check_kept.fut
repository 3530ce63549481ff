-- The last index is one too far, and fusion does not lose the check.

-- ==
-- input { [1, 2] } error: Index \[2\] out of bounds
-- structure simplify-fused { Assert 1 }
def main [n] (xs: [n]i32) = i32.sum (tabulate n (\i -> xs[i + 1]))
