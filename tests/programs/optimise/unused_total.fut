-- The part of a reduction that nothing needs is not computed, though the operator is not split.
-- ==
-- input { [3f32, 1f32, 2f32] } output { 1i64 }
-- structure { Index 1 }

def main [n] (xs: [n]f32) : i64 =
  let least (a, i, s) (b, j, t) = if a <= b then (a, i, s + t) else (b, j, s + t)
  in (reduce least (f32.inf, -1, 0) (zip3 xs (iota n) (rotate 1 xs))).1
