-- The array has one dimension.
-- ==
-- error: \[too-many-indices\]

def main (row: []f32) = row[0, 1]
