-- A gradient that sums outer products over many points is computed a strip of points at a time. It
-- agrees with forward mode for no strip, part of one, and several.
-- ==
-- input { 0i64 3i64 } output { true }
-- input { 5i64 3i64 } output { true }
-- input { 101i64 3i64 } output { true }

def wave (i: i64) = f64.sin (f64.i64 (3 * i + 1))

def energy [d] (points: [][d]f64) (matrices: [][d][d]f64) =
  let term point matrix =
    let shifted = map2 (\x row -> f64.exp (x * row[0])) point matrix
    in f64.sum (map (\row -> f64.sum (map2 (*) row shifted) ** 2) matrix)
  in f64.sum (map (\point -> f64.log (f64.sum (map (term point) matrices))) points)

def main n d =
  let points = #[opaque] tabulate_2d n d (\i j -> wave (i * d + j))
  let matrices = #[opaque] tabulate_3d d d d (\k i j -> wave (7 * k + 5 * i + j))
  let direction = map (map (map f64.cos)) matrices
  let gradient = vjp (energy points) matrices 1
  let slope = f64.sum (map2 (*) (flatten_3d gradient) (flatten_3d direction))
  in f64.abs (slope - jvp (energy points) matrices direction) < 1e-8
