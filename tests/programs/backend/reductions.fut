-- Reductions over several types at once, with operators that commute and that do not.
-- ==
-- input { 0i64 } output { [true, true, true, true, true] }
-- input { 1i64 } output { [true, true, true, true, true] }
-- input { 67i64 } output { [true, true, true, true, true] }
-- input { 200003i64 } output { [true, true, true, true, true] }

import "support"

def compose (a: u32, b: u32) (c: u32, d: u32) = (a * c, b * c + d)

def least (x: i32, i: i64) (y: i32, j: i64) = if x < y || (x == y && i < j) then (x, i) else (y, j)

def agrees 'a (same: a -> a -> bool) (op: a -> a -> a) (neutral: a) (n: i64) (f: i64 -> a) =
  same (reduce op neutral (opaque (tabulate n f))) (fold op neutral n f)

def main (n: i64) : []bool =
  let rows = matrix n 5 small
  in [ agrees (==) (+) 0 n (\i -> f32.i32 (small i))
     , agrees (==) compose (1, 0) n (\i -> (noise i | 1, noise (i + 1)))
     , agrees (==) least (i32.highest, n) n (\i -> (i32.u32 (noise i) / 9999, i))
     , agrees (==) (\(a, b) (c, d) -> (a ^ c, b != d)) (0, false) n (\i -> (u8.u32 (noise i), small i > 2))
     , reduce (map2 (+)) (replicate 5 0) rows == tabulate 5 (\j -> fold (+) 0 n (\i -> rows[i, j]))
     ]
