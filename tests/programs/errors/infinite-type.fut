-- `x` would be an array of itself.
-- ==
-- error: \[infinite-type\]

def nest x = [x, [x]]
