-- A flattened table is walked as a nest again, in the same order, so no index is divided.
-- ==
-- input { [1, 2] [10, 20, 30] } output { 1856 [11, 21, 31, 12, 22, 32] }
-- input { [1, 2] empty([0]i32) } output { 0 empty([0]i32) }
-- structure { quot 0 rem 0 div 0 mod 0 }

def horner (a: i32, b: i32) (c: i32, d: i32) = (a * c, b * c + d)

def main [n] [m] (xs: [n]i32) (ys: [m]i32) =
  let products = flatten (map (\x -> map (* x) ys) xs)
  in ( (reduce horner (1, 0) (map (\p -> (2, p + 12)) products)).1
     , tabulate (n * m) (\k -> xs[k / m] + ys[k % m])
     )
