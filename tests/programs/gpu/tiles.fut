-- Tiled products against loops, with sizes that leave parts of tiles empty. There are enough
-- results for each to get a thread, or the reductions are short.
-- ==
-- entry: product shortest
-- input { 17i64 1i64 65i64 } output { true }
-- input { 190i64 37i64 180i64 } output { true }
-- input { 16i64 0i64 16i64 } output { true }
-- structure gpu { Tiled 2 }

def matrix n m seed = #[opaque] tabulate_2d n m (\i j -> i32.i64 ((i * 31 + j * 17 + seed) % 23))

def agrees n k m (add: i32 -> i32 -> i32) (zero: i32) (times: i32 -> i32 -> i32) =
  let a = matrix n k 1
  let b = matrix k m 2
  let tiled = map (\row -> map (\column -> 1 + reduce add zero (map2 times row column)) (transpose b)) a
  let looped = tabulate_2d n m (\i j -> 1 + (loop s = zero for p < k do add s (times a[i, p] b[p, j])))
  in and (map2 (==) (flatten (#[opaque] tiled)) (flatten looped))

entry product n k m = agrees n k m (+) 0 (*)

entry shortest n k m = agrees n k m i32.min 1000 (+)
