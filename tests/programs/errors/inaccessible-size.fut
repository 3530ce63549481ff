-- The type of `blank` could not name `rows`.
-- ==
-- error: \[inaccessible-size\]

def blank (rows: i64, fill: u8) : [rows]u8 = replicate rows fill
