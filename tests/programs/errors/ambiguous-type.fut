-- Any record with a field `width` would do.
-- ==
-- error: \[ambiguous-type\]

def area shape = shape.width * 2f32
