-- A loop that reads what its last iteration wrote keeps that in a register.
-- ==
-- entry: upwards
-- input { [1, 2, 3, 4] 3i64 } output { [1, 4, 11, 26] }
-- input { empty([0]i32) 0i64 } output { empty([0]i32) }
-- input { [1, 2] 2i64 } error: out of bounds

entry upwards (xs: *[]i32) (count: i64) =
  loop xs for i < count do xs with [i + 1] = 2 * xs[i] + xs[i + 1]

-- The first iteration reads nothing, and the place that it would read does not exist.
-- ==
-- entry: guarded
-- input { [1, 2, 3] } output { [8, 10, 13] }
-- input { empty([0]i32) } output { empty([0]i32) }

entry guarded [n] (xs: *[n]i32) =
  loop xs for i < n do xs with [i] = xs[i] + if i == 0 then 7 else xs[i - 1]

-- ==
-- entry: downwards
-- input { [[1, 2], [3, 4], [5, 6]] 1i64 } output { [[1, 4], [3, -2], [5, 6]] }

entry downwards [n] (xss: *[n][]i32) (column: i64) =
  loop xss for i in n - 2..n - 3...0 do xss with [i, column] = xss[i, column] - xss[i + 1, column]

-- Neither read is of the last write.
-- ==
-- entry: further_back
-- input { [1, 2, 3, 4, 5] } output { [1, 2, 6, 8, 13] }

entry further_back [n] (xs: *[n]i32) =
  loop xs for i < n - 2 do xs with [i + 2] = xs[i] + xs[i + 2] + xs[1]

-- ==
-- entry: same_place
-- input { [1, 2] 1i64 4i64 } output { [1, 32] }
-- input { [1, 2] 5i64 0i64 } output { [1, 2] }

entry same_place (xs: *[]i32) (place: i64) (count: i64) =
  loop xs for _i < count do xs with [place] = 2 * xs[place]

-- Only the reads need the array, and its writes are still checked.
-- ==
-- entry: total
-- input { [3, 0, 0] 2i64 } output { 7 }
-- input { [3, 0, 0] 3i64 } error: out of bounds

entry total (xs: *[]i32) (count: i64) =
  (loop (xs, sum) = (xs, 0) for i < count do let x = xs[i] in (xs with [i + 1] = x + 1, sum + x)).1
