-- `map` does not own the rows that it passes on.
-- ==
-- error: \[consuming-function\]

def clear (row: *[4]u8) = row with [0] = 0

def main (rows: [][4]u8) = map clear rows
