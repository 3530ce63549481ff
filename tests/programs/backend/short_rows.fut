-- Rows whose length is known only when the program runs: strided reads and transposes of each
-- width, sums of rows with a total in each lane, and loops over arrays that lanes leave at different
-- times.
-- ==
-- entry: fields sums relaxed transposed centred
-- input { 0i64 3i64 } output { true }
-- input { 17i64 1i64 } output { true }
-- input { 1000i64 2i64 } output { true }
-- input { 1001i64 3i64 } output { true }
-- input { 64i64 4i64 } output { true }
-- input { 5000i64 5i64 } output { true }
-- input { 43i64 6i64 } output { true }
-- input { 100i64 7i64 } output { true }
-- input { 203i64 13i64 } output { true }

import "support"

def ends_agree 't (same: t -> t -> bool) (make: i64 -> t) n m =
  let rows = matrix n m make
  in maps (\(a, b) (c, d) -> same a c && same b d) n (\i -> (rows[i, 0], rows[i, m - 1]))

entry fields n m =
  ends_agree (==) (\i -> i8.u32 (noise i)) n m
  && ends_agree (==) (\i -> u16.u32 (noise i)) n m
  && ends_agree (==) (\i -> f32.i32 (small i)) n m

entry sums n m =
  let rows = matrix n m small
  let totals = reduce (map2 (+)) (replicate m 0) rows
  in holds m (\j -> totals[j] == fold (+) 0 n (\i -> rows[i, j]))

def relax [m] (row: [m]i32) =
  let (a, b, _) =
    loop (a, b, left) = (row, map (* 2) row, row[0] % 5) while left > 0 do
      (reverse b, map2 (+) a b, left - 1)
  in i32.sum (map2 (*) a b) + a[0]

entry relaxed n m =
  let rows = matrix n m small
  in maps (==) n (\i -> relax rows[i])

def transposes 't (same: t -> t -> bool) (make: i64 -> t) n m =
  let rows = matrix n m make
  let columns = opaque (manifest (transpose rows))
  let again = opaque (manifest (transpose columns))
  in holds_2d n m (\i j -> same columns[j, i] rows[i, j] && same again[i, j] rows[i, j])

entry transposed n m =
  transposes (==) (\i -> u8.u32 (noise i)) n m
  && transposes (==) (\i -> u16.u32 (noise i)) n m
  && transposes (==) noise n m
  && transposes (==) noise64 n m

def centres 't (same: t -> t -> bool) (minus: t -> t -> t) (make: i64 -> t) n m =
  let rows = matrix n m make
  let shifted = opaque (map (\row -> let total = foldl minus row[0] row in map (minus total) row) rows)
  in holds_2d n m (\i j -> same shifted[i, j] (minus (foldl minus rows[i, 0] rows[i]) rows[i, j]))

entry centred n m =
  centres (==) (-) (\i -> u8.u32 (noise i)) n m
  && centres (==) (-) (\i -> i16.u32 (noise i)) n m
  && centres (==) (-) noise n m
  && centres (==) (-) noise64 n m
