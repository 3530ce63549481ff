-- No input says how long the result is.
-- ==
-- error: \[size-polymorphic-entry-point\]

entry zeroes [n] (_: bool) : [n]f32 = rep 0
