-- The number of iterations is not a constant.
-- ==
-- warning: \[not-unrolled\]

def main (n: i32) = #[unroll] loop x = 1f32 for _ < n do f32.cos x
