-- Transpose a matrix.
-- ==
-- random input { [4096][4096]f32 } auto output

def main [n] [m] (matrix: [n][m]f32) : *[m][n]f32 =
  copy (transpose matrix)
