-- Functions that both frameworks take as operators.

entry stencil [n] (weight: f64) (xs: [n]f64) : [n - 2]f64 =
  tabulate (n - 2) (\i -> xs[i] * xs[i + 2] + weight * f64.sin xs[i + 1])

entry recurrence [n] (gates: [n]f64) (xs: [n]f64) : [n]f64 =
  scan (\(a, x) (b, y) -> (a * b, x * b + y)) (1, 0) (zip gates xs) |> map (.1)

entry binned [n] (bins: i64) (table: []f64) (sources: [n]i64) (targets: [n]i64) : [bins]f64 =
  hist (+) 0 bins targets (map (\i -> table[i] ** 2) sources)

type body = {mass: f64, position: (f64, f64)}

entry centre (bodies: []body) (limits: {least: f64}) : {position: (f64, f64), tally: i32} =
  let mean f = f64.sum (map (\b -> b.mass * f b.position) bodies) / f64.sum (map (.mass) bodies)
  in { position = (mean (.0), mean (.1))
     , tally = i32.sum (map (\b -> i32.bool (b.mass >= limits.least)) bodies)
     }

entry cleared (xs: *[]f32) (i: i64) = xs with [i] = 0

entry scaled (by: f32) (xs: []f32) = map (* by) xs

entry squares (xs: []i64) = map (** 2) xs

entry positive (xs: []f32) = filter (> 0) xs

entry chosen (side: #left | #right) (x: f32) = if side == #left then x else -x
