-- A histogram with any operator is reversed in chunks, once it has many updates. Each entry point
-- checks its gradient against forward mode, in one direction.
-- ==
-- entry: products pairs_in_grid rows
-- input { 0i64 } output { true }
-- input { 20i64 } output { true }
-- compiled input { 4097i64 } output { true }
-- compiled input { 30000i64 } output { true }

def agrees (n: i64) (f: f64 -> [n]f64 -> f64) =
  let point = (0.5, tabulate n (\i -> f64.sin (f64.i64 i) / 50))
  let direction = (1, tabulate n (\i -> f64.cos (f64.i64 (3 * i))))
  let (first, rest) = vjp (uncurry f) point 1
  let forward = jvp (uncurry f) point direction
  in f64.abs (forward - first - f64.sum (map2 (*) rest direction.1)) <= 1e-9 * (1 + f64.abs forward)

def key (i: i64) = i * i % 13 - 1

entry products (n: i64) =
  agrees n (\start xs ->
    f64.sum (reduce_by_index (replicate 9 start) (*) 1 (tabulate n key) (map (+ 1) xs)))

-- The operator multiplies complex numbers.
entry pairs_in_grid (n: i64) =
  agrees n (\start xs ->
    let times (a, b) (c, d) = (a * c - b * d, a * d + b * c) : (f64, f64)
    let places = tabulate n (\i -> (key i % 4, i % 3))
    let grid = reduce_by_index_2d (replicate 3 (replicate 3 (start, 1))) times (1, 0) places (map (\x -> (1, x)) xs)
    in f64.sum (map (\(a, b) -> a + 2 * b) (flatten grid)))

-- The operator uses a value that has a derivative of its own.
entry rows (n: i64) =
  agrees n (\scale xs ->
    let join a b = a + b + scale * a * b
    in f64.sum (flatten (hist (map2 join) [0, 0] 9 (tabulate n key) (map (\x -> [x, x * x]) xs))))
