-- With a space, this is a call and not an index.
-- ==
-- error: \[not-a-function\]

def main (grid: [][]f32) = grid [1, 2]
