-- Each optimisation of kernels applies to the entry point that is named after it.
-- ==
-- structure cuda { Packed 4 LookBack 1 Transposed 1 Coalesced 1 BlockHistogram 1 }
-- structure gpu { Packed 0 LookBack 0 SegScan 1 }

entry packed (xs: []f32) = map (* 2) xs

entry look_back (xs: []i32) = scan (+) 0 xs

entry transposed [n] (xs: [n][n]f32) = map2 (map2 (+)) xs (transpose xs)

entry coalesced (rows: [][]f32) = map (foldl (\x y -> x * y + 1) 0) rows

entry block_histogram (keys: []i64) = hist (+) 0 100 keys (map (const 1i32) keys)
