-- Irregular parallelism inside branches, loops and further levels. Each entry point says whether
-- its rows give the same when they are lifted as when each has one thread.
-- ==
-- entry: branches loops levels filters scatters histograms matrices operators in_thread calls
-- input { [3i64, 0i64, 1i64, 70i64, 18i64, 2i64] } output { true }
-- input { empty([0]i64) } output { true }

-- ==
-- entry: gradient
-- input { [2i64, 0i64, 3i64] [1f32, 2f32, 3f32] } output { [2f32, 4f32, 0f32] }

-- ==
-- entry: checked
-- input { [2i64, 3i64] [1, 2, 3] } output { [3, 0] }
-- input { [2i64, 4i64] [1, 2, 3] } error: Index \[3\] out of bounds

def agree (row: i64 -> i64) (sizes: []i64) =
  (#[opaque] map row sizes) == (#[opaque] #[sequential_inner] map row (#[opaque] sizes))

def digest (xs: []i64) = i64.sum (map2 (\i x -> (i + 1) * x) (indices xs) xs)

entry branches =
  agree (\n -> digest (if n % 2 == 0 then scan (+) 0 (iota n) else if n > 2 then [n] else iota 40))

entry loops =
  agree (\n ->
           let xs = loop xs = iota n for i < n % 5 do scan (+) 0 (map (+ i) xs) ++ [i]
           let (ys, trips) = loop (ys, trips) = (xs, 0) while i64.sum ys > 50 do (map (/ 3) ys, trips + 1)
           in digest ys + trips)

entry levels =
  agree (\n -> digest (tabulate n (\i -> digest (tabulate i (\j -> i64.sum (iota (j % 20)))))))

entry filters =
  agree (\n ->
           let rows = filter (\row -> row[0] % 3 != 0) (tabulate_2d n (n + 1) (+))
           let (_, _, _, parts) = flatmap' (\i -> filter (\j -> j % 2 == 0) (iota i)) (iota n)
           in digest (flatten rows) + digest parts)

entry scatters =
  agree (\n ->
           let xs = scatter (replicate n 7) (map (* 3) (iota n)) (iota n)
           let rows = scatter (tabulate_2d n n (*)) [1, -1, n] (replicate 3 xs)
           in digest (flatten (transpose rows)))

entry histograms = agree (\n -> digest (hist (+) 0 (n / 2) (map (% 7) (iota n)) (iota n)))

def times [n] (a: [n][n]i64) (b: [n][n]i64) =
  map (\row -> map (\column -> i64.sum (map2 (*) row column) % 101) (transpose b)) a

entry matrices =
  agree (\n ->
           let side = n % 4
           let identity = tabulate_2d side side (\i j -> i64.bool (i == j))
           let all = tabulate_3d n side side (\k i j -> (k + i * j) % 3)
           in digest (flatten_3d (scan times identity all)) + digest (scan (map2 (+)) (replicate n 0) (tabulate_2d n n (-)) |> flatten))

entry operators =
  agree (\n ->
           let add a b = (a + b) % (n + 1)
           in digest (scan add 0 (iota n)) + reduce i64.max (-n) (map (\i -> i - n) (iota n)))

entry in_thread =
  agree (\n ->
           let xs = loop xs = map (* 2) (iota n) for i < n - 1 do xs with [i + 1] = xs[i] ^ xs[i + 1]
           let others = map (+ 1) xs[0:n:2]
           in digest (xs with [0:n:2] = others))

#[noinline]
def evens (n: i64) = filter (\i -> i % 2 == 0) (iota n)

entry calls = agree (\n -> digest (evens n) - digest (evens (n / 2)))

entry gradient (sizes: []i64) (xs: []f32) =
  let row (xs: []f32) n = if n % 2 == 0 then f32.sum (map (\x -> x * x) xs[:n]) else 0
  in vjp (\xs -> f32.sum (map (row xs) sizes)) xs 1

entry checked (sizes: []i64) (xs: []i32) =
  map (\n -> if n % 2 == 0 then i32.sum (tabulate n (\i -> xs[i])) else 0) sizes

-- A function that is lifted in place of its call reads a global.
-- ==
-- entry: through_global
-- input { [2i64, 0i64, 3i64] } output { [8i64, 0i64, 19i64] }

def weights : []i64 = #[opaque] [3, 5, 11]

#[noinline]
def leading_weight (count: i64) = i64.sum (tabulate count (\i -> weights[i]))

entry through_global counts = map leading_weight counts
