-- No caller knows how many positives there are.
-- ==
-- error: \[unknown-size-in-parameter\]

def pair_up (xs: []i32) = zip (filter (> 0) xs)
