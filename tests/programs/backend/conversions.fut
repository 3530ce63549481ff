-- A float beyond the range of `i32` gives the lowest one, or 0 if it is not finite, alone and in
-- vector lanes.
-- ==
-- input { [1.5, -2.5, 3e9, -3e9, f64.nan, f64.inf] }
-- output { [1, -2, -2147483648, -2147483648, 0, 0] true }

import "support"

def main [n] (xs: [n]f64) =
  (map i32.f64 xs, maps (==) n (\i -> i32.f32 (f32.f64 xs[i])))
