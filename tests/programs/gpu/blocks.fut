-- A row for each block: scans, reductions, scatters, loops and updates in shared memory, against
-- the same code with a row for each thread.
-- ==
-- entry: folds rounds squares
-- input { 3i64 32i64 } output { true }
-- input { 5i64 33i64 } output { true }
-- input { 20i64 300i64 } output { true }
-- input { 0i64 64i64 } output { true }

-- One thread's failure must free the others from their barriers.
-- ==
-- entry: fails
-- input { 4i64 100i64 } error: Index \[100\] out of bounds

-- ==
-- structure cuda { Block 4 }

def numbers n m = #[opaque] tabulate_2d n m (\i j -> i32.i64 ((i * 31 + j * 17) % 23))

def agree [n] [m] (f: [m]i32 -> [m]i32) (rows: [n][m]i32) =
  (#[opaque] map f rows) == (#[opaque] #[sequential_inner] map f (#[opaque] rows))

def compose (a: i32, b: i32) (c: i32, d: i32) = (a * c, b * c + d)

def fold_row [m] (row: [m]i32) =
  let sums = scan (+) 0 row
  let (a, b) = reduce compose (1, 0) (map (\x -> (2 * x + 1, x)) (reverse sums))
  let counts = hist (+) 0 m (map i64.i32 row) sums
  in map2 (\x y -> x * a + y + b) (rotate 1 sums) counts

entry folds n m = agree fold_row (numbers n m)

-- The trip count differs between blocks, but not within one.
def round_row [m] (row: [m]i32) =
  loop xs = copy row for i < row[0] % 4 do
    let ys = map2 (+) xs (rotate 1 xs)
    in if ys[1] % 2 == 0 then ys with [0] = i else scan (^) 0 ys

entry rounds n m = agree round_row (numbers n m)

def square_row [m] (row: [m]i32) =
  let table = #[opaque] tabulate_2d 3 m (\i j -> row[j] * i32.i64 i + row[i])
  in map i32.sum (transpose table)

entry squares n m = agree square_row (numbers n m)

entry fails n m =
  map (\row ->
         let sums = scan (+) 0 row
         in scan (+) 0 (tabulate m (\j -> sums[j + 1])))
      (numbers n m)
