-- A wildcard names no variable to start from.
-- ==
-- error: \[missing-initial-value\]

def main (total: i32) = loop (total, _) for i < 3 do (total + i, true)
