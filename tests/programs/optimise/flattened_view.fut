-- A sum over a flattened window reads the window where it lies.
-- ==
-- input { [[1, 2, 3], [4, 5, 6], [7, 8, 9]] 1i64 2i64 } output { 77 }
-- input { [[1, 2, 3], [4, 5, 6], [7, 8, 9]] 3i64 0i64 } output { 0 }
-- input { [[1, 2, 3], [4, 5, 6], [7, 8, 9]] 2i64 2i64 } error: out of bounds
-- structure { Reshape 0 }

def main (xss: [][]i32) (corner: i64) (side: i64) : i32 =
  let window = flatten xss[corner:corner + side, corner:corner + side]
  in i32.sum (map2 (\x i -> x * i32.i64 (i + 1)) window (indices window))

-- ==
-- entry: hollow
-- input { empty([0][1000000000000]f64) } output { 0.0 }
-- input { [[4.0], [9.0]] } output { 5.0 }

entry hollow (xss: [][]f64) = f64.sum (map f64.sqrt (flatten (transpose xss)))
