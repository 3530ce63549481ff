-- The reads, the arithmetic and the updates between the two kernels are one GPU body, so the host
-- never waits for them.
-- ==
-- input { [1, 2, 3, 4] 1i64 } output { [14, 34, 19, 29] }
-- input { [1, 2, 3, 4] 4i64 } error: Assertion
-- structure gpu { GpuBody 1 SegRed 1 SegMap 1 }

def main [n] (xs: *[n]i32) (i: i64) =
  let j = assert (i >= 0 && i + 1 < n) i
  let total = i32.sum xs
  let scale = if #[unsafe] xs[0] > 0 then total / 2 else 1
  let xs = #[unsafe] xs with [j] = xs[j] + 3
  let xs = #[unsafe] xs with [j + 1] = xs[j] - 3
  in map (\x -> x * scale + total - 1) xs
