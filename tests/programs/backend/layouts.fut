-- Copies between layouts: transposed, reversed and strided, for elements of every size.
-- ==
-- input { 0i64 5i64 } output { true }
-- input { 3i64 70i64 } output { true }
-- input { 301i64 277i64 } output { true }

import "support"

def copies [n] [m] 'a (same: a -> a -> bool) (xs: [n][m]a) : bool =
  let turned = opaque (flatten (transpose xs))
  let picked = opaque (copy xs[::-1, ::2])
  in holds_2d n m (\i j ->
       same turned[j * n + i] xs[i, j] && (j % 2 == 1 || same picked[n - 1 - i, j / 2] xs[i, j]))

def main (n: i64) (m: i64) : bool =
  copies (==) (matrix n m noise) && copies (==) (matrix n m noise64)
  && copies (==) (matrix n m (\i -> (u8.i64 i, i16.i64 i)))
