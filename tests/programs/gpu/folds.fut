-- Reductions, scans and filters against sequential loops, at sizes around warps and blocks.
-- ==
-- entry: sum ordered running ordered_running kept
-- input { 0i64 } output { true }
-- input { 1i64 } output { true }
-- input { 31i64 } output { true }
-- input { 33i64 } output { true }
-- input { 64i64 } output { true }
-- input { 257i64 } output { true }
-- input { 5000i64 } output { true }

def numbers (n: i64) = #[opaque] tabulate n (\i -> i32.i64 (i * 7919 % 101) - 50)

-- Composition of affine maps, which does not commute.
def compose (a: i32, b: i32) (c: i32, d: i32) = (a * c, b * c + d)

def maps (n: i64) = map (\x -> (2 * x + 1, x)) (numbers n)

def sequential_scan [n] 't (op: t -> t -> t) (ne: t) (xs: [n]t) =
  (loop (totals, total) = (replicate n ne, copy ne) for i < n do
     let total = op total xs[i]
     in (totals with [i] = copy total, total)).0

entry sum n = i32.sum (numbers n) == foldl (+) 0 (numbers n)

entry ordered n = reduce compose (1, 0) (maps n) == foldl compose (1, 0) (maps n)

entry running n = scan (+) 0 (numbers n) == sequential_scan (+) 0 (numbers n)

entry ordered_running n = scan compose (1, 0) (maps n) == sequential_scan compose (1, 0) (maps n)

entry kept n =
  let xs = numbers n
  let (ys, count) =
    loop (ys, count) = (replicate n 0, 0) for x in xs do
      if x > 3 then (ys with [count] = x, count + 1) else (ys, count)
  let filtered = filter (> 3) xs
  in length filtered == count && (filtered :> [count]i32) == take count ys
