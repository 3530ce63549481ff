-- The types are called `f32` and `f64`.
-- ==
-- error: \[unknown-type\]

def main (x: double) = x
