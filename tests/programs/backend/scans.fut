-- Scans in registers and across chunks: plain, segmented, chained, of rows, and of costly operands.
-- ==
-- input { 0i64 } output { [true, true, true, true, true] }
-- input { 37i64 } output { [true, true, true, true, true] }
-- input { 150001i64 } output { [true, true, true, true, true] }

import "support"

def is_scan [n] 'a (same: a -> a -> bool) (op: a -> a -> a) (xs: [n]a) (ys: [n]a) : bool =
  holds n (\i -> same ys[i] (if i == 0 then xs[0] else op ys[i - 1] xs[i]))

def segmented (a: bool, x: i64) (b: bool, y: i64) = (a || b, if b then y else x + y)

def costly (i: i64) : u32 = loop x = noise i for _round < i % 5 do x * x + 1

def main (n: i64) : []bool =
  let xs = opaque (tabulate n small)
  let flagged = opaque (tabulate n (\i -> (noise i % 5000 == 0, i)))
  let sums = opaque (scan (+) 0 xs)
  let rows = matrix (n / 100) 3 small
  in [ is_scan (==) (+) xs sums
     , is_scan (==) segmented flagged (scan segmented (false, 0) flagged)
     , is_scan (==) i32.max sums (scan i32.max i32.lowest (scan (+) 0 xs))
     , is_scan (==) (map2 (+)) rows (scan (map2 (+)) (replicate 3 0) rows)
     , is_scan (==) (+) (opaque (tabulate n costly)) (scan (+) 0 (tabulate n costly))
     ]
