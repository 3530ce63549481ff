-- The number of evens would depend on `n`.
-- ==
-- error: \[polymorphic-unknown-size\]

def evens [n] = let all = iota n in (filter (\i -> i % 2 == 0) all, all)
