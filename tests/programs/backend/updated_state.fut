-- A loop's next state may be a view of its old state after an update. It must be read whole before
-- it is copied back, in vector lanes and in a GPU's threads alike.
-- ==
-- entry: mirrored
-- input { [1, 2, 3, 4] 1 } output { [4, 3, 2, 0] }
-- input { [1, 2, 3, 4] 2 } output { [0, 2, 3, 1] }

entry mirrored [n] (xs: *[n]i32) (steps: i32) : [n]i32 =
  loop xs for step < steps do (xs with [0] = step)[::-1] :> [n]i32

-- ==
-- entry: swapped
-- input { [1, 2] [3, 4] 3 } output { [14, 4] [23, 2] }

entry swapped [n] (xs: *[n]i32) (ys: *[n]i32) (steps: i32) : ([n]i32, [n]i32) =
  loop (xs, ys) for step < steps do (ys, xs with [0] = xs[0] + 10 + step)

-- ==
-- entry: turned
-- input { [[1, 2], [3, 4]] 3 } output { [[1, 5], [3, 4]] }

entry turned [n] (xss: *[n][n]i32) (steps: i32) : [n][n]i32 =
  loop xss for _step < steps do transpose (xss with [1, 0] = xss[1, 0] + 1)

-- ==
-- entry: mirrored_rows
-- input { [10, 20, 30, 40, 50, 60, 70, 80, 90, 100, 110, 120, 130, 140, 150, 160, 170] 1 }
-- output { [13, 23, 33, 43, 53, 63, 73, 83, 93, 103, 113, 123, 133, 143, 153, 163, 173] }

entry mirrored_rows (xs: []i32) (steps: i32) : []i32 =
  let last x =
    let row = loop row = [x, x + 1, x + 2, x + 3] for step < steps do
                (row with [1] = row[1] + step)[::-1] :> [4]i32
    in row[0] + row[3] - x + (row[1] - row[2] - 1)
  in map last xs

-- A branch's result is not built inside a concatenation if another result is a view of it.
-- ==
-- entry: joined
-- input { [1, 2, 3] [5] 2i64 } output { [77, 3, 9, 5] [2, 3] }

entry joined (xs: []i32) (ys: []i32) (count: i64) =
  let (whole, part) =
    if count > 0
    then let updated = map (+ 1) xs with [count] = 9 in (updated, updated[:count])
    else (map (+ 2) xs, ys)
  in ((whole ++ ys) with [0] = 77, part)
