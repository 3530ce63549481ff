-- A clamped stencil has an interior without the clamps.
-- ==
-- input { [1f32, 2f32, 4f32] } output { [1f32, 3f32, 2f32] }
-- structure { Vectorised 1 Interior 1 }

def main [n] (xs: [n]f32) : [n]f32 =
  tabulate n (\i -> xs[i64.min (n - 1) (i + 1)] - xs[i64.max 0 (i - 1)])
