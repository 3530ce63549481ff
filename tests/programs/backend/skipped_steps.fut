-- What a map checks ahead of its inner reduction is still checked once the two are interchanged,
-- even if there are no steps.
-- ==
-- entry: columns
-- input { 40i64 0i64 40i64 } output { 0 }
-- input { 40i64 0i64 39i64 } error: out of bounds
-- input { 40i64 40i64 39i64 } error: out of bounds
-- input { 40i64 -1i64 40i64 } error:
-- structure { Interchanged 1 }

entry columns (width: i64) (steps: i64) (known: i64) : i32 =
  let xss = opaque (replicate (i64.max 0 steps) (replicate width 1i32))
  let weights = opaque (replicate known 2i32)
  let column j =
    let weight = weights[j]
    in i32.sum (tabulate steps (\k -> #[unsafe] xss[k, j] * weight))
  in i32.sum (opaque (tabulate width column))
