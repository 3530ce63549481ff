-- Half precision in vector lanes agrees with the scalar code, for every bit pattern.
-- ==
-- input { 65536i64 } output { true }

import "support"

def same (x: f16) (y: f16) = f16.to_bits x == f16.to_bits y || (f16.isnan x && f16.isnan y)

def main (n: i64) =
  let xs = opaque (tabulate n (\i -> f16.from_bits (u16.i64 i)))
  let ys = opaque (tabulate n (\i -> f16.from_bits (u16.u32 (noise i))))
  in maps same n (\i -> xs[i] + ys[i])
     && maps same n (\i -> xs[i] * ys[i])
     && maps same n (\i -> if xs[i] < ys[i] then f16.sqrt xs[i] else -xs[i] / ys[i])
     && maps same n (\i -> f16.f32 (f32.from_bits (noise i)))
     && maps same n (\i -> f16.i32 (i32.f16 xs[i] + 1))
