-- Threads add straight into a gradient where each iteration has its own part of it, and only there.
-- ==
-- entry: apart overlapping
-- input { 3i64 2i64 } output { true }
-- compiled input { 60000i64 5i64 } output { true }

def total (xs: []f64) (start: i64) (count: i64) = loop sum = 0 for j < count do sum + xs[start + j]

entry apart (n: i64) (k: i64) =
  let f xs = f64.sum (tabulate n (\i -> total xs (i * k) k))
  in all (== 1) (vjp f (replicate (n * k) 0) 1)

entry overlapping (n: i64) (k: i64) =
  let f xs = f64.sum (tabulate n (\i -> total xs (i * k) k + total xs (i / 1000 * k) k))
  in f64.sum (vjp f (replicate (n * k) 0) 1) == f64.i64 (2 * n * k)
