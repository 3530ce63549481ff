-- Loops that overwrite a little of a matrix log what they overwrite. Each entry point checks its
-- gradient against forward mode, in one direction.
-- ==
-- entry: sweep rows triangles two_arrays second_order
-- input { 1i64 } output { true }
-- input { 5i64 } output { true }
-- compiled input { 40i64 } output { true }

def weighted [n] (a: [n][n]f64) = f64.sum (map2 (\i row -> f64.i64 (i + 1) * f64.sum row) (iota n) a)

def agrees (n: i64) (f: [n][n]f64 -> f64) =
  let a = tabulate_2d n n (\i j -> f64.sin (f64.i64 (3 * i + 7 * j + 1)))
  let direction = tabulate_2d n n (\i j -> f64.cos (f64.i64 (i * j + i)))
  let (forward, reverse) = (jvp f a direction, f64.sum (map2 (*) (flatten (vjp f a 1)) (flatten direction)))
  in f64.abs (forward - reverse) <= 1e-9 * (1 + f64.abs forward)

def swept [n] (a: [n][n]f64) =
  weighted (loop a = copy a for i in 1..<n do
              loop a for j in 1..<n do a with [i, j] = f64.sin (a[i - 1, j] * a[i, j - 1]) + a[i, j])

entry sweep (n: i64) = agrees n swept

entry rows (n: i64) =
  agrees n (\a ->
    weighted (loop a = copy a for i in 1..<n do
                let a[i] = map2 (\x y -> f64.sin (x * y)) a[i - 1] a[i]
                let a[i:, 0] = map (\x -> x * f64.cos x) a[i:, n - 1]
                in a with [0, ::-1] = map f64.sin a[i]))

entry triangles (n: i64) =
  agrees n (\a ->
    weighted (loop a = copy a for i < n do
                let a[i, i] = a[i, i] * a[i, i] + 1
                let a = loop a for j < i do if a[i, j] > 0 then a with [i, j] = a[i, j] * a[j, j] / a[i, i] else a
                in loop a for j in i + 1..<n do a with [j, i] = a[j, i] * f64.cos (f64.sum a[i])))

entry two_arrays (n: i64) =
  agrees n (\a ->
    let (b, c) =
      loop (b, c) = (copy a, copy a[0]) for i < n do
        loop (b, c) = (b, c with [i] = f64.sin (f64.sum c * b[i, 0])) for j < n do
          (b with [j, i] = b[j, i] * c[j], c)
    in weighted b + f64.sum c)

entry second_order (n: i64) = agrees n (\a -> weighted (vjp swept a 1))
