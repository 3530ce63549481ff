-- A square root that is only compared with a constant is never taken. The answers stay the same on
-- both sides of the boundary, and for negative numbers and NaN.
-- ==
-- input { 40i32 } output { true true }

module check (T: float) = {
  def tests (root: T.t) = T.((root < f64 0.3, root <= f64 0.3, root > f64 0.3, root >= f64 0.3))

  def agree (steps: i32) =
    let agrees x = tests (T.sqrt x) == tests (opaque (T.sqrt (opaque x)))
    let first = iterate (steps / 2) (\x -> T.nextafter x T.lowest) (T.f64 0.09)
    let (near, _) =
      loop (all, x) = (true, first) for _i < steps do (all && agrees x, T.nextafter x T.highest)
    in near && all agrees (map T.f64 [f64.nan, f64.inf, -f64.inf, 0, -0.0, -1])
}

module check_f32 = check f32
module check_f64 = check f64

def main (steps: i32) = (check_f32.agree steps, check_f64.agree steps)
