-- Nothing says how many zeroes to add up.
-- ==
-- error: \[ambiguous-size\]

def total = i32.sum (rep 0)
