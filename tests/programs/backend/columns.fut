-- Reductions down columns are interchanged, and those along short rows load by shuffling.
-- ==
-- input { 0i64 5i64 } output { true }
-- input { 7i64 1i64 } output { true }
-- input { 45i64 2500i64 } output { true }

import "support"

def compose (a: u32, b: u32) (c: u32, d: u32) = (a * c, b * c + d)

def short_rows 'a (same: a -> a -> bool) (n: i64) (f: i64 -> a) : bool =
  let triples = opaque (tabulate n (\i -> [f i, f (i + 1), f (i + 2)]))
  in maps same n (\i -> triples[i, 2]) && holds n (\i -> same triples[i, 1] (f (i + 1)))

def main (n: i64) (m: i64) : bool =
  let xs = matrix n m noise
  let folded = opaque (map (\column -> reduce compose (1, 0) (map (\x -> (x | 1, x)) column)) (transpose xs))
  in holds m (\j -> folded[j] == fold compose (1, 0) n (\i -> (xs[i, j] | 1, xs[i, j])))
     && short_rows (==) m noise && short_rows (==) m noise64 && short_rows (==) m u8.i64
