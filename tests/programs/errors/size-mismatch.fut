-- Nothing says that the two are equally long.
-- ==
-- error: \[size-mismatch\]

def dot [n] [m] (xs: [n]f32) (ys: [m]f32) = f32.sum (map2 (*) xs ys)
