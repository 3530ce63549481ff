-- A histogram of maxima is reversed in parallel. On a tie, the bin or else the first value wins.
-- ==
-- input { [5.0, 0.0, 1.0, 7.0] [0i64, 1i64, 1i64, 2i64, 9i64, 1i64, -1i64] [5.0, 3.0, 4.0, 2.0, 8.0, 4.0, 9.0] }
-- output { [1.0, 0.0, 0.0, 4.0] [0.0, 0.0, 2.0, 3.0, 0.0, 0.0, 0.0] }
-- input { [5.0] empty([0]i64) empty([0]f64) } output { [1.0] empty([0]f64) }
-- structure { Loop 0 }

def main [m] [n] (bins: [m]f64) (keys: [n]i64) (xs: [n]f64) =
  vjp (\(bins, xs) -> reduce_by_index (copy bins) f64.max f64.lowest keys xs)
      (bins, xs)
      (tabulate m (\bin -> f64.i64 (bin + 1)))
