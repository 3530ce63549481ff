-- The estimates would give the lanes to the sum, but the attribute gives them to the map.
-- ==
-- input { [[1, 2], [3, 4]] [1i64, 0, 1] } output { [7, 3, 7] }
-- structure multicore { Vectorised 1 Scalar 0 }

def main (rows: [][]i32) (picks: []i64) = #[vectorise] map (\pick -> i32.sum rows[pick]) picks
