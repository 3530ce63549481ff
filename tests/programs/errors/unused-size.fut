-- No parameter has the size `m`.
-- ==
-- error: \[unused-size\]

def rows [n] [m] (_: [n]f32) = n + m
