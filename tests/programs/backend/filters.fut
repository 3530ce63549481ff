-- Filters keep their order across lanes and chunks, for elements of every size and for rows.
-- ==
-- input { 0i64 } output { true }
-- input { 21i64 } output { true }
-- input { 120007i64 } output { true }

import "support"

def filters [n] 'a (same: a -> a -> bool) (keep: a -> bool) (xs: [n]a) : bool =
  let kept = opaque (filter keep xs)
  let (all, count) =
    loop (all, count) = (true, 0) for x in xs do
      if keep x then (all && count < length kept && same kept[count] x, count + 1) else (all, count)
  in all && count == length kept

def main (n: i64) : bool =
  filters (==) (> 0) (opaque (tabulate n small))
  && filters (==) (\(x, _, _) -> x % 3 == 0) (opaque (tabulate n (\i -> (noise64 i, i8.i64 i, i % 2 == 0))))
  && filters (==) (\row -> row[1] < -5) (matrix n 3 small)
