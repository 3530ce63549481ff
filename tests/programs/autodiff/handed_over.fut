-- A branch or a loop hands one adjoint to different arrays on different paths.

-- ==
-- entry: picked
-- input { true [1.0, 2.0] [3.0, 4.0] } output { [3.0, 1.0] [1.0, 0.0] }
-- input { false [1.0, 2.0] [3.0, 4.0] } output { [3.0, 0.0] [1.0, 1.0] }

entry picked [n] (left: bool) (xs: [n]f64) (ys: [n]f64) =
  let f (us: [n]f64, vs: [n]f64) =
    let corner = us[0] * vs[0]
    in corner + (if left then us else vs)[1]
  in vjp f (xs, ys) 1

-- ==
-- entry: swapped
-- input { 2i64 [1.0, 2.0] } output { [0.0, 1.0] }
-- input { 3i64 [1.0, 2.0] } output { [1.0, 0.0] }

entry swapped [n] (times: i64) (xs: [n]f64) =
  vjp (\us -> (loop (a, b) = (reverse us, us) for _ < times do (b, a)).0[0]) xs 1
