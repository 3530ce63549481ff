-- Numbers are never converted implicitly.
-- ==
-- error: \[type-mismatch\]

def mean (xs: []f32) = f32.sum xs / length xs
