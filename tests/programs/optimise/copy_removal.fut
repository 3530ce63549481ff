-- Nothing else needs the map's result, so the update needs no copy.

-- ==
-- input { [1, 2] } output { [0, 3] }
-- structure lower { Copy 1 }
-- structure simplify { Copy 0 }
def main (xs: []i32) = copy (map (+ 1) xs) with [0] = 0
