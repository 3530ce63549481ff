-- A row's sum and the division by it are kept in three versions: a row for each block, a row for
-- each thread, and two kernels.
-- ==
-- input { [[1f32, 3f32], [2f32, 2f32]] } output { [[0.25f32, 0.75f32], [0.5f32, 0.5f32]] }
-- structure gpu { SegRed 1 SegMap 2 Block 1 }

def main (rows: [][]f32) = map (\row -> let total = f32.sum row in map (/ total) row) rows
