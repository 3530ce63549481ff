-- The running sums of many short rows.
-- ==
-- random input { [262144][48]f32 } auto output

def main [n] [m] (rows: [n][m]f32) : [n][m]f32 =
  map (scan (+) 0) rows
