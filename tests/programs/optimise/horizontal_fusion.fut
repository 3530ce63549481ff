-- Independent reductions of one array share a pass.

-- ==
-- input { [3, 1, 2] } output { 1 3 6 }
-- structure fuse { Soac 1 Reduce 3 }
def main (xs: []i32) = (i32.minimum xs, i32.maximum xs, i32.sum xs)
