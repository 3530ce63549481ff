-- A scan of arrays goes by columns, or as a tree, and never row by row.
-- ==
-- entry: columns
-- input { [[[1, 2]], [[3, 4]], [[5, 6]]] } output { [[[1, 2]], [[4, 6]], [[9, 12]]] }
-- input { empty([0][1][2]i32) } output { empty([0][1][2]i32) }

-- ==
-- entry: tree
-- input { 0i64 3i64 } output { true }
-- input { 5i64 3i64 } output { true }
-- input { 9i64 3i64 } output { true }
-- input { 64i64 40i64 } output { true }
-- input { 301i64 5i64 } output { true }

entry columns [n] [m] [k] (xs: [n][m][k]i32) =
  scan (map2 (map2 (+))) (replicate m (replicate k 0)) xs

def compose [m] (first: [m]i64) (second: [m]i64) = map (\i -> second[i]) first

entry tree (n: i64) (m: i64) =
  let steps = tabulate_2d n m (\step i -> if step % 3 == 0 then m - 1 - i else (i + step) % m)
  let totals = #[opaque] scan compose (iota m) steps
  in all (\i -> totals[i] == compose (if i == 0 then iota m else totals[i - 1]) steps[i]) (iota n)
