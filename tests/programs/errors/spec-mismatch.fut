-- The definition has another type than the spec.
-- ==
-- error: \[spec-mismatch\]

module physics : {val gravity : f32} = {def gravity = 9.81f64}
