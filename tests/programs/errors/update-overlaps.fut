-- The new row is read from the array while it is written.
-- ==
-- error: \[update-overlaps\]

def main (grid: *[][]f32) = grid with [0] = reverse grid[0]
