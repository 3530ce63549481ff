-- Two maps and a reduction make one pass, with no array between them.

-- ==
-- input { [1, 2, 3] } output { 18 }
-- structure inline { Soac 3 }
-- structure fuse { Soac 1 Collect 0 }
def main (xs: []i32) = xs |> map (+ 1) |> map (* 2) |> i32.sum
