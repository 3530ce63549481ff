-- Divisions and calls are unknowns, whose operands are compared by arithmetic too.
-- ==
-- input { 2i64 3i64 } output { [0i64, 2i64, 4i64] [0i64, 2i64, 4i64, 6i64] [0i64, 2i64] }

def main (n: i64) (m: i64) =
  ( map2 (+) (iota ((n + m) / 2 + 1)) (iota (1 + (m + n) / 2))
  , map2 (+) (iota (2 * i64.min n m)) (iota (i64.min n m - -i64.min (n + 0) m))
  , -- The large products wrap around to 0.
    map2 (+) (iota n) (iota (n + m * 0x100000000 * 0x100000000))
  )
