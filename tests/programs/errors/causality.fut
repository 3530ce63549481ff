-- The padding is made before the number of hits is known.
-- ==
-- error: \[causality\]

def main (xs: []i32) =
  let padding = rep 0i32
  let hits = filter (> 9) xs
  in map2 (+) padding hits
