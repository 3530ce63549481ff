-- The outer map is parallel only where there are threads.

-- ==
-- input { [1, 2] } output { [2, 3] }
-- structure multicore { Parallel 1 Threaded 1 Vectorised 1 }
-- structure c { Parallel 0 Threaded 0 Vectorised 1 }
def main (xs: []i32) = map (+ 1) xs
