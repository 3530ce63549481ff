-- Rows of a constant two to four elements are stored whole, and their fields are loaded and stored
-- one at a time, for each width of element.
-- ==
-- entry: stored loaded repeated
-- input { 3i64 } output { true }
-- input { 203i64 } output { true }

import "support"

def stores 't (same: t -> t -> bool) (make: i64 -> t) n =
  let seeds = matrix 4 n make
  let agrees [m] (rows: [n][m]t) = holds_2d n m (\i j -> same rows[i, j] seeds[j, i])
  let (a, b, c, d) = (seeds[0], seeds[1], seeds[2], seeds[3])
  in agrees (opaque (#[vectorise] tabulate n (\i -> [a[i], b[i]])))
     && agrees (opaque (#[vectorise] tabulate n (\i -> [a[i], b[i], c[i]])))
     && agrees (opaque (#[vectorise] tabulate n (\i -> [a[i], b[i], c[i], d[i]])))

entry stored n =
  stores (==) (\i -> i8.u32 (noise i)) n
  && stores (==) (\i -> noise i % 2 == 0) n
  && stores (==) (\i -> i16.u32 (noise i)) n
  && stores (==) (\i -> f32.u32 (noise i)) n
  && stores (==) noise64 n

-- The last element that is loaded ends the array.
def loads 't (same: t -> t -> bool) (make: i64 -> t) n =
  let xs = opaque (tabulate (4 * n) make)
  in maps same n (\i -> xs[4 * i + 3]) && maps same (2 * n) (\i -> xs[2 * i + 1])

entry loaded n = loads (==) (\i -> i8.u32 (noise i)) n && loads (==) (\i -> i16.u32 (noise i)) n

def repeats 't (same: t -> t -> bool) (make: i64 -> t) n =
  let row = opaque (tabulate 3 make)
  let rows = opaque (#[vectorise] tabulate n (\_ -> row))
  in holds_2d n 3 (\i j -> same rows[i, j] (make j))

entry repeated n =
  repeats (==) (\i -> i8.u32 (noise i)) n
  && repeats (==) (\i -> f32.u32 (noise i)) n
  && repeats (==) noise64 n
