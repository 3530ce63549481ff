-- The second argument is not a starting value: each lane and thread may use it.
-- ==
-- warning: \[not-neutral\]

def main (xs: []i32) = reduce (+) 100 xs
