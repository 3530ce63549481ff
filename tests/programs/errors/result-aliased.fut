-- A slice is a view of the parameter.
-- ==
-- error: \[result-aliased\]

def rest (xs: []f32) : *[]f32 = xs[1:]
