-- Histograms with few buckets are private to each thread, and those with many are shared.
-- ==
-- input { 0i64 4i64 } output { [true, true, true] }
-- input { 90001i64 7i64 } output { [true, true, true] }
-- input { 90001i64 300000i64 } output { [true, true, true] }

import "support"

def model [n] 'a (op: a -> a -> a) (start: *[]a) (keys: [n]i64) (values: [n]a) =
  loop buckets = start for i < n do
    if keys[i] >= 0 && keys[i] < length buckets
    then buckets with [keys[i]] = copy (op buckets[keys[i]] values[i])
    else buckets

def main (n: i64) (k: i64) : []bool =
  let keys = opaque (tabulate n (\i -> i64.u32 (noise i) % (k + 2) - 1))
  let counts = opaque (tabulate n small)
  let pairs = map (\x -> (f64.i32 x, x)) counts
  let both (a, b) (c, d) = (a + c, i32.max b d)
  let rows = matrix n 3 small
  in [ hist (+) 0 k keys counts == model (+) (replicate k 0) keys counts
     , hist both (0, i32.lowest) k keys pairs == model both (replicate k (0, i32.lowest)) keys pairs
     , reduce_by_index (replicate k [1, 2, 3]) (map2 (+)) [0, 0, 0] keys rows
       == model (map2 (+)) (replicate k [1, 2, 3]) keys rows
     ]
