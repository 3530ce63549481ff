-- The operands of `++` are built inside its result, where their sizes are known in time.
-- ==
-- entry: halves padded branches shared
-- input { 0i64 0i64 } output { true }
-- input { 0i64 3i64 } output { true }
-- input { 37i64 1i64 } output { true }
-- input { 3000i64 21i64 } output { true }

import "support"

entry halves n m =
  let both = opaque (scan (+) 0 (tabulate n small) ++ [7] ++ tabulate m small)
  in both[n] == 7
     && holds m (\i -> both[n + 1 + i] == small i)
     && holds n (\i -> both[i] == small i + if i == 0 then 0 else both[i - 1])

entry padded n m =
  let rows = matrix n m small
  let wide = opaque (map (\row -> [1] ++ map (* 2) row ++ [row[0:0] |> i32.sum]) rows)
  in holds_2d n m (\i j -> wide[i, 0] == 1 && wide[i, j + 1] == 2 * rows[i, j] && wide[i, m + 1] == 0)

entry branches n m =
  let given = opaque (tabulate n small)
  let both = opaque ((if m > 2 then map (+ 1) given else given) ++ tabulate m small)
  in holds n (\i -> both[i] == small i + i32.bool (m > 2)) && holds m (\i -> both[n + i] == small i)

-- An operand that is needed afterwards does not see updates of the result.
entry shared n m =
  let part = scan (+) 0 (tabulate (n + 1) small)
  let both = opaque ((part ++ tabulate m small) with [0] = 99)
  in both[0] == 99 && (opaque part)[0] == small 0

-- A size is checked before it is allocated.
-- ==
-- entry: checked
-- input { 2i64 1i64 } output { [0i64, 1i64, 0i64] }
-- input { 2i64 -1i64 } error: Range
-- input { 4611686018427387904i64 4611686018427387904i64 } error: memory

entry checked n m = iota n ++ iota m

-- Two sizes may add up to that of a row although one is negative.
-- ==
-- entry: in_rows
-- input { [[1i64, 2i64]] 1i64 } output { [[0i64, 2i64]] }
-- input { [[1i64, 2i64]] 1000000i64 } error: out of bounds

entry in_rows [n] (rows: [][n]i64) k =
  map (\row -> sized n (replicate k 0 ++ if row[0] > 0 then row[k:] else reverse row[k:])) rows

-- A branch gives one array twice, and only one of them is an operand.
-- ==
-- entry: given_twice
-- input { [1i64, 2i64] true } output { [99i64, 3i64, 1i64, 2i64] [1i64, 3i64] }

entry given_twice (xs: []i64) twice =
  let (first, second) = if twice then let sums = scan (+) 0 xs in (sums, sums) else (map (+ 1) xs, xs)
  in ((first ++ xs) with [0] = 99, second)
