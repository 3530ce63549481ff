-- The sum is computed once.

-- ==
-- input { [1, 2, 3] } output { 36 }
-- structure simplify { Reduce 2 }
-- structure cse { Reduce 1 }
def main (xs: []i32) = i32.sum xs * i32.sum xs
