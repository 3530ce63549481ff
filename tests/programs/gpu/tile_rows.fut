-- A product that reads both matrices along their rows is tiled for long rows too. So its choice of
-- version depends on a threshold and that threshold's default, not only on the rows' length.
-- ==
-- input { 190i64 70i64 } output { 22566741750i64 }
-- input { 3i64 70i64 } output { 630i64 }
-- structure gpu { Tiled 1 /Tuning 2 }

def main n m =
  let a = #[opaque] tabulate_2d n m (\i _ -> i)
  in i64.sum (flatten (#[opaque] map (\row -> map (\other -> i64.sum (map2 (*) row other)) a) a))
