-- The size is missing.
-- ==
-- error: \[type-arguments\]

type vector [n] = [n]f32

def first (v: vector) = v[0]
