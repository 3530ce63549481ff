-- The underscore promises that the name is not used.
-- ==
-- error: \[underscore-name-used\]

def main (_step: i64) = iota _step
