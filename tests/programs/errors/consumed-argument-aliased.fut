-- The values to write are the destination itself.
-- ==
-- error: \[consumed-argument-aliased\]

def main [n] (places: [n]i64) (xs: *[n]f32) = scatter xs places xs
