-- Integers of 64 bits and floats convert in vector lanes as they do alone, at every magnitude and
-- beside the ties at which rounding twice would go wrong.
-- ==
-- entry: to_floats to_integers
-- input { 4000i64 } output { true }

import "support"

def any_size (i: i64) : u64 = noise64 i >> u64.i64 (i / 48 % 64)

-- A tie for single precision, or one of its two neighbours.
def near_tie (i: i64) : u64 =
  ((noise64 i >> 39 | 1 << 24 | 1) << u64.i64 (i / 3 % 40)) + u64.i64 (i % 3) - 1

def converts n (make: i64 -> u64) =
  let xs = opaque (tabulate n make)
  let signed i = if i % 2 == 0 then i64.u64 xs[i] else -(i64.u64 xs[i])
  in maps (==) n (\i -> f32.u64 xs[i]) && maps (==) n (\i -> f64.u64 xs[i])
     && maps (==) n (\i -> f32.i64 (signed i)) && maps (==) n (\i -> f64.i64 (signed i))

entry to_floats n = converts n any_size && converts n near_tie

entry to_integers n =
  let xs = opaque (tabulate n (\i -> f64.u64 (any_size i) / if i % 2 == 0 then 3 else -3))
  in maps (==) n (\i -> i64.f64 xs[i]) && maps (==) n (\i -> i64.f32 (f32.f64 xs[i]))
