-- Rows that are computed one to a lane leave the lanes backwards, or at every other element.
-- ==
-- input { 37i64 3i64 } output { true }
-- input { 531i64 43i64 } output { true }

import "support"

def recurrence [m] (row: [m]u32) : [m]u32 =
  loop ys = copy row for j in 1..<m do ys with [j] = ys[j] + ys[j - 1] * 3

def main (n: i64) (m: i64) =
  let rows = matrix n m noise
  let backwards = opaque (map (\row -> reverse (recurrence row)) rows)
  let evens = opaque (map (\row -> (recurrence row)[::2] :> [(m + 1) / 2]u32) rows)
  in holds n (\i ->
       let expected = recurrence rows[i]
       in holds m (\j -> backwards[i, m - 1 - j] == expected[j])
          && holds ((m + 1) / 2) (\j -> evens[i, j] == expected[2 * j]))
