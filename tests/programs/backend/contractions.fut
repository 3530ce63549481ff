-- Tiled products of every shape, for several types and operators, with work before and after.
-- ==
-- input { 0i64 3i64 9i64 } output { [true, true, true] }
-- input { 9i64 0i64 9i64 } output { [true, true, true] }
-- input { 5i64 3i64 7i64 } output { [true, true, true] }
-- input { 67i64 41i64 83i64 } output { [true, true, true] }
-- input { 300i64 20i64 1i64 } output { [true, true, true] }

import "support"

def contracts [n] [m] [p] 'a 'b
              (same: b -> b -> bool) (op: b -> b -> b) (neutral: b) (pair: a -> a -> b)
              (a: [n][m]a) (b: [m][p]a) : bool =
  let c = opaque (map (\row -> map (\column -> reduce op neutral (map2 pair row column)) (transpose b)) a)
  in holds_2d n p (\i j -> same c[i, j] (fold op neutral m (\k -> pair a[i, k] b[k, j])))

def main (n: i64) (m: i64) (p: i64) : []bool =
  [ contracts (==) (+) 0 (*) (matrix n m (small >-> f32.i32)) (matrix m p ((+ 5) >-> small >-> f32.i32))
  , contracts (==) i64.min i64.highest (\x y -> i64.i8 x + i64.i8 y / 3)
              (matrix n m i8.i64) (transpose (matrix p m (noise >-> i8.u32)))
  , contracts (==) (\(a, b) (c, d) -> (a * c, b * c + d)) (1, 0) (\x y -> (x | 1, x ^ y))
              (matrix n m noise) (matrix m p noise)
  ]
