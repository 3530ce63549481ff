-- Inner SOACs whose widths differ from row to row run as flat ones over all the segments.
-- ==
-- entry: sums
-- input { [3i64, 0i64, 1i64, 200i64, 0i64] } output { [3i64, 0i64, 0i64, 19900i64, 0i64] }
-- input { empty([0]i64) } output { empty([0]i64) }
-- input { [1i64, -1i64] } error: .

-- ==
-- entry: stages
-- input { [3i64, 0i64, 1i64, 70i64] } output { true }

-- ==
-- entry: counts
-- input { [3i64, 0i64, 1i64, 5i64] } output { [4i32, 3i32, 2i32] }

-- ==
-- structure gpu { SegScan 9 }

entry sums (sizes: []i64) = map (\n -> i64.sum (iota n)) sizes

def compose (a: i64, b: i64) (c: i64, d: i64) = (a * c, b * c + d)

def stage (n: i64) =
  let totals = #[opaque] scan (+) 0 (map (+ n) (iota n))
  let middle = if n > 0 then totals[n / 2] else 0
  in (reduce compose (1, 0) (map (\x -> (2 * x + 1, x + middle)) (reverse totals))).1

entry stages (sizes: []i64) =
  (#[opaque] map stage sizes) == (#[opaque] #[sequential_inner] map stage (#[opaque] sizes))

entry counts (sizes: []i64) =
  let (_, _, _, indices) = flatmap' (\n -> iota n) sizes
  in hist (+) 0 3 (map (% 3) indices) (map (const 1i32) indices)
