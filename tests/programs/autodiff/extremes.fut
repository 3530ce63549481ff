-- Some element gets the derivative of a maximum, even if computing it again rounds differently.
-- ==
-- compiled input { 100i64 } output { true }

def waves n (phase: f32) = opaque (tabulate n (\i -> f32.sin (phase + f32.i64 (i * 7))))

def main n =
  let (xs, ys, ws) = (waves n 0.1, waves n 1.7, waves n 2.9)
  let score w x y = f32.sum (tabulate 12 (\k -> f32.i64 k * x * w + y))
  let loss vs = f32.sum (map (\v -> f32.maximum (map2 (score v) xs ys)) vs)
  let slopes = tabulate n (\i -> jvp loss ws (tabulate n (\j -> f32.bool (i == j))))
  in and (map2 (\back forth -> (back == 0) == (forth == 0)) (vjp loss ws 1) slopes)
