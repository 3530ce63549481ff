-- Distances between lanes, and strides of slices, that are unsigned, 0 or enormous.
-- ==
-- entry: unsigned cancelled wrapping untaken
-- input { 90i64 } output { true }

import "support"

entry unsigned n =
  let rows = matrix 100 200 id
  in maps (==) n (\i -> rows[99 - i, i64.u64 (u64.i64 i * 2)])

entry cancelled n =
  let (shift, wanted) = opaque (3, true)
  in maps (==) n (\i -> if wanted then 2 * (i + shift) - 2 * i else 1)

entry wrapping n =
  let ones = tabulate n (\i -> f32.ceil (f32.exp (-f32.i64 i / 1000)))
  in (hist (+) 0 4 (tabulate n (* 4611686018427387904)) ones)[0] == f32.i64 ((n + 3) / 4)

entry untaken n =
  let (rows, far) = (matrix 2 4 id, opaque 4611686018427387904)
  in (opaque rows[0:1:far])[0, 1] == 1
     && maps (==) n (\i -> let r = (i - 1) * far in if r >= 0 && r < 2 then rows[r, 0] else 7)
