-- `reverse` would need its size before `filter` has run.
-- ==
-- error: \[existential-in-parameter\]

def main (xs: []i32) = (filter (< 5) >-> reverse) xs
