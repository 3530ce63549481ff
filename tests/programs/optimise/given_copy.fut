-- The caller has given the array up, and nothing else reads it, so it is updated in place.
-- ==
-- input { [1, 2, 3] } output { [7, 2, 3] }
-- structure { Copy 0 }

def main (xs: *[]i32) = copy xs with [0] = 7
