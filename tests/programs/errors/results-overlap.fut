-- Both halves are views of one array.
-- ==
-- error: \[results-overlap\]

def halves (xs: *[8]f32) : (*[4]f32, *[]f32) = (xs[:4], xs[4:])
