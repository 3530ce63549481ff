-- The index may be out of bounds.
-- ==
-- warning: \[safety-check\]

def main (xs: []f32) (i: i64) = #[warn(safety_checks)] xs[i]
