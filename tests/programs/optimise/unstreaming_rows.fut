-- No back end claims a scan whose operator does more than map over rows, so it becomes a loop.
-- ==
-- input { [[1, 2], [3, 4], [5, 6]] } output { [[1, 2], [4, 6], [9, 12]] }
-- input { empty([0][2]i32) } output { empty([0][2]i32) }
-- structure schedule { Stream 1 Loop 0 }
-- structure unstream { Stream 0 Loop 1 }
def main [m] (rows: [][m]i32) = scan (\a b -> reverse (map2 (+) (reverse a) (reverse b))) (replicate m 0) rows
