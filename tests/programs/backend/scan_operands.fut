-- Threads compute a scan's operands ahead of the scan. That writes nothing, and gives the values
-- that the rest of the loop sees.

-- ==
-- entry: beside_histogram
-- input { [1i64, 2i64, 3i64] [0i64, 1i64, 0i64] 3i64 }
-- output { [12i64, 32i64, 62i64] [[2i64, 6i64, 34i64], [1i64, 3i64, 16i64]] }

entry beside_histogram [n] (xs: [n]i64) (bins: [n]i64) (m: i64) =
  let rows = map (\x -> tabulate m (\j -> (x + j) ** j)) xs
  in (scan (+) 0 (map i64.sum rows), hist (map2 (+)) (replicate m 0) 2 bins rows)

-- Whether a flag is set depends on whether a product is fused with the subtraction.
-- ==
-- entry: compacted
-- input { 100000i64 } output { true }

entry compacted n =
  let xs = opaque (tabulate n (\i -> 1 + f32.i64 i / 1000))
  let squares = map (\x -> x * x) xs
  let flags = map2 (\square again -> i64.bool (square - again > 0)) squares (opaque (map (\x -> x * x) xs))
  let ends = scan (+) 0 flags
  let kept = scatter (replicate n (-1)) (map2 (\flag end -> flag * end - 1) flags ends) squares
  in last ends == length (filter (>= 0) kept)
