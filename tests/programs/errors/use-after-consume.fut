-- `columns` is a view of the array that was updated.
-- ==
-- error: \[use-after-consume\]

def main (grid: *[][]f32) =
  let columns = transpose grid
  let grid[0, 0] = 1
  in (grid, columns)
