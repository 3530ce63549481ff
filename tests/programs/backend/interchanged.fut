-- Sums of columns read the matrix along its rows.
-- ==
-- input { [[1, 2], [3, 4], [5, 6]] } output { [9, 12] }
-- structure { Interchanged 1 }

def main (xs: [][]i32) : []i32 = map i32.sum (transpose xs)
