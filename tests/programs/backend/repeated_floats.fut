-- A float that is the same in every lane is scattered and widened.
-- ==
-- input { 40i64 [1.5f32, 2.5f32] } output { true }

import "support"

def main (n: i64) (xs: []f32) : bool =
  let scattered = loop ys = replicate n 0 for x in xs do scatter ys (tabulate n (\i -> i * 7 % n)) (replicate n x)
  let rows = opaque (replicate n xs)
  in holds n (\i -> scattered[i] == last xs && rows[i, 0] == xs[0])
