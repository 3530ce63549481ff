-- An array that is about to be updated is not read in place of its copy, nor kept as a total.

-- ==
-- entry: in_flat_map
-- input { [[3i64]] 4i64 } output { [10i64] }

entry in_flat_map (table: [][]i64) (k: i64) =
  let mirror power =
    let row = tabulate k (** power)
    let before = copy row
    in i64.sum (loop row for j < k do row with [j] = before[k - 1 - j] + 1)
  in map mirror (flatten (map (map (/ 3)) table))

-- ==
-- entry: after_scan
-- input { 3i64 2i64 } output { [[100i64, 1i64], [102i64, 3i64], [104i64, 0i64]] }

entry after_scan n m =
  let rows = tabulate_2d n m (\i j -> (i * 7 + j) % 5)
  let greater (a: [m]i64) (b: [m]i64) = if b[0] > a[0] then b else a
  in map2 (\row best -> copy row with [0] = 100 + best[0]) rows (scan greater (replicate m (-1)) rows)

-- Two buffers that change places stay apart.
-- ==
-- entry: after_swaps
-- input { 2i64 } output { [5i64, 8i64] [1i64, 7i64] }

entry after_swaps n =
  let (front, back) =
    loop (front, back) = (iota n, replicate n 7) for i < n do (back with [i] = front[i] + 1, front)
  in (front with [0] = 5, back)
