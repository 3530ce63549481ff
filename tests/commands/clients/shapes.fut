type shape = #circle f64 | #point

entry grow (s: shape) : (shape, bool) =
  match s
  case #circle radius -> (#circle (2 * radius), true)
  case #point -> (#point, false)

entry pick (xs: []i32) (i: i64) : i32 = xs[i]

entry rest (xs: []i32) : []i32 = xs[1:]

-- Fails in a parallel loop, with a large array in use, if `bad` is below `n`.
entry spread (xs: []i32) (n: i64) (bad: i64) : []i32 =
  tabulate n (\i -> xs[if i == bad then -1 else i % length xs])
