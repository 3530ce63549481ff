-- Where a derivative is a matter of convention, it is Futhark's.

-- The elements of `iota n` move with `n`.
-- ==
-- entry: indices
-- input { 4i64 } output { 12i64 }
-- input { 0i64 } output { 0i64 }

entry indices (count: i64) = vjp (\n -> i64.sum (map (\i -> i * i) (iota n))) count 1

-- A bin that no element reaches still passes through the operator.
-- ==
-- entry: unreached
-- input { [2.0, 20.0, 3.0] } output { [1.0, 0.0, 1.0] }

def capped (x: f64) (y: f64) = if x + y > 10 then 10 else x + y

entry unreached (bins: [3]f64) =
  vjp (\start -> reduce_by_index (copy start) capped 0 [0] [1]) bins [1, 1, 1]

-- A start that beats every element gets the derivative.
-- ==
-- entry: start_wins
-- input { 5.0 [1.0, 2.0] } output { 1.0 [0.0, 0.0] }
-- input { 0.0 [2.0, f64.nan, 2.0] } output { 0.0 [1.0, 0.0, 0.0] }

entry start_wins (start: f64) (xs: []f64) = vjp (\(s, vs) -> reduce f64.max s vs) (start, xs) 1
