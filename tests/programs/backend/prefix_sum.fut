-- A scan is one vector loop.
-- ==
-- input { [3, -1, 4] } output { [3, 2, 6] }
-- structure { Vectorised 1 }

def main (xs: []i32) : []i32 = scan (+) 0 xs
