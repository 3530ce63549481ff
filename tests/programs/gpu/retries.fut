-- A kernel that runs out of heap is run again with more, and its updates count only once. Each
-- size that is large outgrows the first guess.
-- ==
-- entry: counted
-- input { [0i64] [2i64, 500i64] } output { [1i64] 31376i64 }

-- ==
-- entry: tallied_in_order tallied
-- input { [10i64, 20i64] [2i64, 3i64, 4i64, 500i64] } output { [31389i64, 21i64] }

-- The operator's own arrays, whose size is the largest that a bin has held.
-- ==
-- entry: widest
-- input { [3i64, 700i64] [2i64, 5i64, 900i64] } output { [900i64, 700i64] }

-- An operator on rows, in a kernel whose other arrays are small.
-- ==
-- entry: rows_added
-- input { 300i64 [2i64, 3i64, 4i64] } output { [1200i64, 300i64] }

-- A block's scatter into its own array decides how much heap its threads need.
-- ==
-- entry: reversed
-- input { 40i64 500i64 } output { [1352660i64, 1352660i64] }

-- The sum of the numbers up to `n / 2`, by way of an array.
def halfway (n: i64) = (#[opaque] scan (+) 0 (iota n))[n / 2]

#[noinline]
def halfway_apart n = halfway n

entry counted (calls: *[]i64) (ns: []i64) =
  let calls[0] = calls[0] + 1
  in (calls, #[sequential] i64.sum (map halfway_apart ns))

entry tallied_in_order (bins: *[]i64) (ns: []i64) =
  #[sequential] reduce_by_index bins (+) 0 (map (% 2) ns) (map halfway ns)

entry tallied (bins: *[]i64) (ns: []i64) =
  #[sequential_inner] reduce_by_index bins (+) 0 (map (% 2) ns) (map halfway ns)

entry widest (bins: *[]i64) (ns: []i64) =
  let larger a b = last (#[opaque] scan i64.max 0 (iota (i64.max a b + 1)))
  in reduce_by_index bins larger 0 (map (% 2) ns) ns

entry rows_added m (ns: []i64) =
  let add (a: [m]i64) (b: [m]i64) = map2 (+) (#[opaque] reverse a) b
  let rows = map (\n -> replicate m (halfway n)) ns
  in map i64.sum (#[sequential_inner] hist add (replicate m 0) 2 (map (% 2) ns) rows)

entry reversed m least =
  map (\row -> let sizes = scatter (replicate m 1) (reverse (iota m)) row
               in i64.sum (map halfway sizes))
      (#[opaque] tabulate_2d 2 m (\_ j -> least + j))
