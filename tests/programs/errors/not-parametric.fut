-- `f32` takes no argument.
-- ==
-- error: \[not-parametric\]

module wide = f32 f64
