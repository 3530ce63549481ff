-- The doubled matrix is never built.

-- ==
-- input { [[1, 2], [3, 4]] } output { [8, 12] }
-- structure simplify-fused { Soac 2 Collect 1 }
def main (m: [][]i32) = m |> map (map (* 2)) |> transpose |> map i32.sum
